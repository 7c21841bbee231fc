# The little that is known of other languages: a plain yes and no, go ahead, wait and stop. The lines are in the order
# Chinese, Japanese, Korean, Hindi and Bengali, Arabic and Urdu, Russian and Ukrainian, then those in Latin letters.

foreign_yes: |
  是, 是的, 对, 对的, 對, 好, 好的, 好啊, 好吧, 行, 行吧, 可以, 可以的, 嗯, 嗯嗯, 要, 需要, 同意, 确认, 確認, 没问题, 沒問題, 当然
  はい, ええ, うん, いいよ, いいです, いいですよ, 了解, 了解です, オーケー, okです
  네, 예, 응, 그래, 그래요, 좋아, 좋아요, 좋습니다
  हाँ, हां, जी, जी हाँ, जी हां, ठीक है, haan, theek hai, হ্যাঁ, জি, ঠিক আছে
  نعم, أجل, حسنا, حسناً, تمام, موافق, ہاں, جی, جی ہاں, ٹھیک ہے
  да, ага, хорошо, ладно, конечно, ок, окей, так, добре
  sí, si, claro, vale, de acuerdo, por supuesto, sim, pode, tá bom, está bem
  oui, ouais, d'accord, bien sûr, ja, jawohl, gerne, gern, einverstanden, in ordnung
  sì, certo, va bene, iya, boleh, oke, baik, evet, tamam, olur, vâng, được, đồng ý, tak

foreign_go_ahead: |
  继续, 繼續, 继续吧, 请继续, 請繼續, 开始, 開始, 开始吧, 执行, 执行吧, 做吧, 改吧, 去吧, 来吧, 就这样做
  続けて, 続けてください, 続行, 進めて, 進めてください, どうぞ, お願い, お願いします, やって, やってください
  계속, 계속해, 계속해줘, 계속하세요, 진행, 진행해, 진행해줘, 진행하세요, 해줘
  आगे बढ़ो, आगे बढ़ें, जारी रखो, जारी रखें, करो, कर दो, চালিয়ে যান, চালিয়ে যাও, এগিয়ে যান, করুন, করো
  تابع, استمر, أكمل, اكمل, تفضل, نفذ, جاری رکھیں, کر دو
  давай, давайте, продолжай, продолжайте, продолжить, делай, делайте, действуй, вперёд, вперед, продовжуй
  adelante, hazlo, dale, sigue, continúa, continua, continuar, prossiga, pode seguir, pode fazer, pode continuar
  vai em frente, vá em frente, vas-y, allez-y, continuez, fais-le, weiter, mach weiter, weitermachen, mach das
  mach es, leg los, procedi, vai avanti, vai pure, fallo, lanjut, lanjutkan, silakan, devam, devam et, tiếp tục

foreign_no: |
  不, 不要, 不用, 不用了, 不行, 不了, 不可以, 不需要, 不同意, 否, 别, 別, 算了
  いいえ, いや, だめ, ダメ, 駄目, だめです, ダメです
  아니, 아니요, 아니오, 아뇨, 안 돼, 안돼, 안 돼요
  नहीं, नही, जी नहीं, ना, nahi, nahin, না
  لا, كلا, نہیں
  нет, неа, ні
  não, nao, non, nein, nee, nej, nie, tidak, nggak, hayır, không

foreign_stop: |
  停, 停止, 停下, 停一下, 暂停, 等等, 等一下, 稍等, 先别, 先不要, 先不, 取消, 别改, 不要改
  待って, 待ってください, ちょっと待って, 止めて, やめて, やめてください, 中止, ストップ
  잠깐, 잠깐만, 잠시만, 잠시만요, 기다려, 멈춰, 그만, 중지, 하지 마, 하지마, 하지 마세요
  रुको, रुकिए, रुकें, ठहरो, मत करो, अभी नहीं, থামুন, থামো, অপেক্ষা করুন, দাঁড়াও
  توقف, انتظر, قف, ليس الآن, رکو, رکیں
  стоп, стой, подожди, подождите, погоди, остановись, не надо, не нужно, пока нет, отмена, зачекай
  espera, espere, para, pare, detente, alto, todavía no, aún no, ahora no, no lo hagas, aguarde, ainda não, agora não
  attends, attendez, arrête, arrêtez, pas encore, pas maintenant, warte, warten, stopp, noch nicht, lieber nicht
  aspetta, fermati, non ancora, tunggu, berhenti, jangan, dur, bekle, dừng, dừng lại, đợi đã

foreign_please: |
  ください, 주세요, пожалуйста, спасибо, कृपया, من فضلك, شكرا, por favor, gracias, obrigad*, s'il (te|vous) plaît, stp
  merci, bitte, danke, per favore, grazie, saja, lütfen

foreign_question: |
  吗 $, 嗎 $, 什么, 什麼, 怎么, 怎麼, 哪, 如何, ですか $, ますか $, なぜ, ^왜, ^почему, ^зачем, ^por qué, ^pourquoi, ^warum

foreign_hedge:
  means: words such as "but", "not" and "later" in other languages, which make a yes beside them unclear
  phrases: |
    但, 不, 别, 別, 先, 明天, でも, けど, ない, まだ, 後で, 明日, 하지만, 근데, 말고, 나중, 아직, 내일
    लेकिन, मगर, नहीं, मत, बाद, কিন্তু, না, পরে, لكن, ولكن, لا, ليس, لاحقا, لیکن, نہیں
    но, не, потом, позже, завтра, сначала, але
    pero, no, luego, mañana, después, primero, mas, não, depois, amanhã, mais, pas, demain, plus tard, d'abord
    aber, nicht, später, morgen, erst, ma, non, dopo, domani, tapi, jangan, nanti, ama, sonra, nhưng

# Common words of languages in Latin letters, which are not English words too.
foreign_word: |
  que, el, los, las, una, por, pero, hay, lo, esto, eso, hacer, isso, uma, mas, nao, voce, fazer
  le, les, une, je, tu, vous, pas, mais, pour, avec, oui, ich, und, nicht, das, der, ein, eine, aber, bitte, ist, ja
  che, il, questo, della, niet, het, een, yang, dan, ini, itu, saya, tidak, tapi, bir, bu, ama, jest

english: the, to, it, and, that, you, of, is, with, this, for, please, yes, should, can, not
