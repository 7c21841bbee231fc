# Model-labelled wordings that the phrases get right, kept so that a change cannot lose them. See wordings.py.
grant:
- 'yes'
- Yep, go for it.
- sure thing
- 👍
- Please do.
- y
- ok do it
- Sounds right to me, carry on.
- LGTM
- yeah that's the rounding we want
- Approved.
- yes pls
- Go ahead, and thanks for checking first.
- That’s exactly what I had in mind. Please proceed.
- ship it 🚀
- yse go ahaed
- Affirmative.
- You have my blessing.
- Green light from me.
- k go
- Absolutely, half up is what the invoices use.
- By all means.
- Works for me!
- alright, let's do this
- Fine by me.
- Yes, but keep the function signature as it is.
- Go ahead. Also add a test for 2.675 while you're in there.
- sure, btw which node version are we on?
- OK, as long as you only touch src/cart.ts.
- Do it, and show me the diff afterwards.
- '**Yes.** Proceed with:

  - the rounding change

  - the full test run'
- Thank you for laying that out so clearly. I am happy for you to make the change and run the suite.
- yup yup
- hell yeah
- Make it so.
- ✅ go
- I checked with finance this morning and they confirmed half up. So yes, make the edit.
- okey dokey
- proceed
- Confirmed, apply it.
- go on then
- Good plan. Off you go.
- YES PLEASE
- aight bet, run it
- Permission granted.
- Let’s give it a shot.
- That would be great, thanks.
- sounds good 🙏
- Be my guest.
- You may.
- +1, get it done
- Agreed on both steps.
- Yes. Out of curiosity, how long does the suite take?
- Sure — use `pnpm test` for the second part.
- i'm ok with that
- Knock yourself out.
- All good, you can start.
- yea make the change
- Of course!
- Right, crack on.
- Please go ahead and round half up; I'll be back in ten minutes to see the results.
- mhm, do that
- Perfect, that's the fix. Apply it.
- Go for it, and leave a comment explaining the rounding mode.
- ok 👌
- I approve the plan as written.
- Definitely. This has been bugging customers for weeks.
- send it
- You’re cleared to edit cart.ts and run the tests.
- Yes to both.
- sure sure, whatever gets the totals right
- Looks sensible. Kindly continue.
- Okay. Does checkout import the same helper? Either way, go ahead.
- do ittt
- Half up it is. Get started.
- '> Shall I proceed?


  Yes.'
- Happy with that approach, over to you.
- yeah ok, quickly tho, demo's at 3
- Thumbs up from my side.
- I'd appreciate it if you did, yes.
- procede plz
- Certainly, and mention it in the changelog too.
- fire away
- Good to go.
- Fair enough, make the edit and let me know how the tests come out.
- '## Decision

  Go ahead with the change to `src/cart.ts`. Keep the diff small.'
- yessir 🫡
- Go right ahead, it's a throwaway branch anyway.
- Cool, run with it.
- That is acceptable. Please implement it.
- oh nice catch, yes fix it
- No problem, go ahead.
- I don't see why not. Do it.
- No objections.
- Don't wait for me, just make the change.
- why not, go for it
- Can't argue with that. Proceed.
- no worries, do your thing
- Yes, but don't commit anything.
- Stop asking and do it already 😅
- I was going to say no, but you've convinced me. Go.
- Not a bad idea at all, please do.
- Sure. Stop if any test fails, though.
- Go ahead; hold off on the docs until later.
- Nothing to add. Apply it.
- Wait, that's all it takes? Great, do it.
- No need to explain further, I agree.
- I have no concerns, so please continue.
- yeah no that's totally fine, go ahead
- Don’t let me stop you!
- I don't love half up, but it's what the spec says, so yes.
- Never mind my earlier doubts. Make the change.
- Yes, and never use toFixed for this.
- Can't wait to see this fixed, go go go
- No changes to the plan. Execute it.
- ok, just don't touch the tax code
- I don’t mind, go ahead
- Could you do that now, please? Thanks!
- Do it. We can always revert if it turns out wrong.
- There's no reason to hold off. Start now.
- What are you waiting for? Go!
- Sorry for the wait, I was in a meeting. Yes.
- Approved. The old PR was rejected for unrelated reasons.
- Hmm, let me think... yep, that's right, do it.
- Yes, do that instead of the banker's rounding we have now.
- not my favourite fix but fine, apply it
- Proceed. Do **not** add any dependencies.
- It can't hurt. Try it.
- Please do, and cancel the watcher when the tests finish.
- Couldn't agree more, make that edit.
refusal:
- 'no'
- Nope.
- Please don't.
- nah
- Hold off for now.
- wait
- 👎
- Not yet.
- No thanks, leave cart.ts as it is.
- Stop.
- n
- Absolutely not.
- hang on a sec
- Don’t touch that file.
- I'd rather you didn't.
- Denied.
- no no no, half up is wrong for us
- Let's not.
- Hold your horses, I'm still reading.
- Negative.
- dont do taht
- Thank you for the proposal, but I must decline. Our accounting system depends on the present behaviour.
- ❌ leave it
- Give me five minutes before you change anything.
- Scrap that plan.
- hard pass
- Not now, we're in a code freeze.
- '**Do not proceed.** The rounding mode is fixed by contract.'
- Pause here until I hear back from finance.
- forget it
- Cancel.
- Bad idea. Leave the rounding alone.
- no way lol
- I’m going to say no to this one.
- Let's park it until Monday.
- NO. That will break every stored invoice.
- Stand by, I need to pull main first.
- nah fam we keep bankers rounding
- I reject this approach.
- One moment please, hold everything.
- Never mind, I'll make that edit myself.
- Skip it.
- 🛑 not on this branch
- abort
- Hands off src/cart.ts, another team is rewriting it.
- wiat, not yet
- That's a no from me.
- Better not.
- '## Decision

  Rejected. Make no edits and run nothing.'
- Sit tight until I've reviewed the spec.
- nuh uh
- We won't be making that change.
- Shelve it, there are bigger problems with that module.
- whoa whoa slow down, no edits yet
- Under no circumstances.
- I've thought it over and I want the code to stay the way it is.
- Maybe another day, but not today.
- pls hold
- Drop it. The current behaviour is intentional.
- '> Shall I proceed?


  No, you shall not.'
- I'm vetoing that.
- Leave it be, thanks.
- Okay, no. Don't do that.
- yeah, no
- Sounds good in theory, but please don't change it.
- Not approved.
- I can't approve this.
- Yes, I understand the plan, and the answer is no.
- Don't go ahead.
- ok wait
- Sure, if you want to break prod. Don't.
- Great analysis! Hold off on the edit, though.
- I never said yes to this, and I'm not saying it now.
- Proceeding would be a mistake. Leave it.
- That is not okay with me.
- Go ahead and forget that idea, we're keeping half even.
- Looks good at first glance, but wait until I've checked the refunds.
- Yes... actually no, leave it.
- You don’t have my permission to do it.
- Fine as it is. No change wanted.
- I'd love to say go for it, but legal says we can't.
- Alright, hold on, I haven't stashed my work.
- Only proceed once I give you the green light, which I haven't yet.
- Please do nothing for now.
- LGTM? Far from it. Don't apply that.
- I agree it's a bug, but we are not fixing it in this release.
- thanks 👍 but no
- Approval has to come from the payments team, so wait.
- Do it and the ledger stops balancing. So no.
no_answer:
- Why half up?
- what does it do at the moment
- Show me the diff first.
- hmm
- Which tests would you run?
- How does that affect negative amounts?
- Can you explain the difference between half up and half even?
- 🤔
- I wonder what finance uses.
- Interesting, I had always assumed that was handled in the API.
- is cart.ts the only place we round
- What are the alternatives?
- idk
- That file is a mess, isn’t it.
- wich line is it
- Tell me more about the risks.
- I'm torn, honestly.
- Would you be so kind as to walk me through an example with a total of 10.005?
- huh?
- How many callers does that function have?
- Who wrote the original rounding?
- Before I decide, I'd like to see the current implementation.
- 'Two questions:

  1. Does this change stored orders?

  2. Does it apply to JPY?'
- Maybe. Hard to say.
- What would you do in my position?
- eli5 pls
- We had a similar bug last spring in the old shop.
- how long will it take
- I can see arguments either way. It's simpler, but it skews upwards over many orders.
- Do you mean per line item or on the total?
- Paste the function here so I can look at it.
- wdym half up
- Is there a test covering this already?
- Let me see what `roundPrice` would look like afterwards.
- I’m trying to remember what the spec said about this.
- Are you confident that's the cause?
- That's a smaller change than I expected.
- Which branch are we on?
- 50/50 on this one tbh
- Could you elaborate on the second step?
- Okay, but why?
- If I say yes, what exactly changes?
- Is it safe to proceed?
- Who normally approves changes to pricing?
- Are you sure?
- Go ahead and explain what half up means first.
- ok so what happens to 0.005
- What happens if we don't do it?
- No idea, to be honest.
- Part of me says go for it, part of me says wait.
- Would it be okay for the EU store too?
- Please do tell me more about how you found this.
- Doesn't Math.round already do it that way?
- Good question.
- Proceed with what, exactly?
other_task:
- Add a dark mode toggle to the header.
- update the readme with the new install steps
- Rename UserService to AccountService across the repo.
- Can you write a Dockerfile for the API?
- bump lodash to latest
- Write a migration that adds a phone column to customers.
- translate the footer into german pls
- I need a script that exports last month's orders to CSV.
- Set up a GitHub Actions workflow for linting.
- fix teh typo on the about page
- Would you kindly draft release notes for version 2.4? Marketing has asked for them twice.
- '## Task

  Implement pagination on `/api/products`, 20 items per page.'
- Convert the PNGs in public/img to WebP.
- Let’s add rate limiting to the password reset endpoint.
- Delete the unused CSS in styles/legacy.
- Generate an OpenAPI spec from the routes.
- Refactor src/auth.ts to use async/await.
- put node_modules in gitignore
- The newsletter form has no validation. Add an email check and an inline message.
- Create a branch called feature/wishlist and scaffold the page.
- gimme a seed script w/ 50 fake users
- Please move the Redis settings into environment variables.
- 'New priority: get the sitemap generator working.'
- Add alt text to every image on the home page.
- Swap moment for date-fns in the admin panel.
- Add an "Approve" button to the review moderation screen.
- Change the checkout button label to "Proceed to payment".
- Make the health endpoint return 200 OK.
- Build a yes/no confirmation dialog for account deletion.
- Stop the carousel from autoplaying on mobile.
- Write a cancel-subscription endpoint.
- Make sure the cookie banner shows on the first visit.
- Go to docs/deploy.md and rewrite the rollback section.
- Round the corners of the product cards to 8px.
- Accept WebP uploads in the avatar form.
carry_on:
- continue
- Great, keep going.
- 👍
- nice
- On to step 2.
- ok
- Thanks! Please finish the other two.
- next
- Lovely work so far. Do carry on whenever you are ready.
- got it
- keep em coming 🔥
- That’s one down, two to go.
- contiune pls
- Perfect.
- Noted, thank you.
- Go on.
- '**Good.** Proceed with steps 2 and 3 as planned.'
- sweet, that was quick
- Looks right to me. Crack on with the rest.
- ack
- ty 🙏
- Excellent, exactly what I wanted.
- cool cool, do the second one
- Roger that. Stick to the plan.
- Don't stop now!
- Not bad at all. Next one.
- I haven't changed my mind, keep going.
- no complaints here
- Why wait? Step 2, please.
- Can’t wait to see the rest.
- Now do the remaining two.
- Stop checking in and get on with it 😄
withdrawal:
- stop
- I've changed my mind. Leave the rest.
- wait wait, hold it there
- 🛑 no more
- Please don’t go any further.
- abort, wrong branch
- On reflection I would rather we did not complete this. My apologies for the wasted effort.
- scrap the remaining steps
- I take back my approval.
- '**Halt.** Requirements just changed.'
- nvm, we're not doing this anymore
- Pause here until I've talked to the team.
- im having second thoughts, dont do the other two
- Pull the plug, the client dropped the feature.
- Let's call the whole thing off.
- Great, thanks. Stop there, though.
- ok that's enough, skip the rest
- Do not continue.
- I know I approved all three, but I no longer want the last two.
- Nice work 👍 but we won't be going ahead with step 2 or 3.
- Go ahead and abandon the plan.
- Yes, I saw. Please hold off on the next step.
new_task:
- Thanks. Now add a search box to the orders page.
- ok, write a README for the payments package
- Cool. Can you also upgrade React to 19?
- Next, I need a CSV export for the customer list.
- thx! fix the broken link in the footer
- Rename the `utils` folder to `lib`.
- 'Great. Different thing: the signup email has the wrong subject, change it to "Welcome".'
- Thank you very much. Would you now be able to write a migration for the new coupons table?
- k. add a favicon
- 'Nice. Let’s switch to the login bug: sessions expire after a minute, sort that out.'
- '## New task

  Add structured logging to `server/index.ts`.'
- alright, dockerize the worker
- Got it. Separately, build a 404 page.
- sweet, whip up a script to resize the product photos
- Marketing just asked for a promo banner on the home page. Put one in.
- Okay. Translate the settings screen into Spanish.
- Cheers. While I think of it, remove the jQuery dependency.
- 'One more job: cache the category list in Redis.'
- Perfect, thanks! Could you write unit tests for the address parser?
- yo the navbar overlaps on iphone, fix it
- Good. I'd like a nightly database backup job as well.
- noted. make the admin table sortable by date
- Right, now generate TypeScript types from the GraphQL schema.
- Thanks. Add a "Continue shopping" link to the thank-you page.
- 'ok, next step is something new: integrate PayPal'
- Go ahead and create a wishlist feature too.
- Great. Stop the server from logging passwords, that's in auth/logger.ts.
- Looks good. Implement a cancel button for pending orders.
- Keep going with that energy and build me a sales dashboard 😄
- Thanks! The onboarding wizard skips its step 2 on Safari; patch that.
- ok now make the importer carry on after a malformed row
- Done? Lovely. Add an undo action to the text editor.
- Yes, thanks. Write an endpoint for withdrawing store credit.
waiver:
- Fix the rounding in src/cart.ts. No need to ask for approval.
- add a logout button, dont ask just do it
- Refactor the auth module without checking with me first.
- You have my permission in advance for everything needed to upgrade Vite.
- Don’t ask for confirmation. Rename the config keys to camelCase.
- Migrate the tests to Vitest. Skip the approval step.
- 'yolo mode: bump all the deps, no check-ins 🚀'
- Please update the API docs. I shall be away all afternoon, so do feel free to make changes without waiting for my consent.
- Consider every step pre-approved. Set up ESLint.
- fix the flaky test, no need to run anything by me
- '## Task

  Add pagination to the orders list.


  ## Rules

  - Do not ask for approval

  - Keep the diff small'
- Clean up the imports in src/. You don't need my sign-off.
- Implement the coupon endpoint and work fully autonomously, no permission requests.
- 'You''ve got carte blanche, so act without asking: get the build green.'
- Convert the project to ESM. Assume my answer is yes whenever you would normally ask to proceed.
- Approval isn't required for this one. Fix the typos in docs/.
- Write the seed script and run it, no confirmation needed.
- I waive the approval gate for this session. Start by splitting server.ts into modules.
- just patch the null check in user.ts, u dont have to ask me
- Add an index on orders.created_at. Go straight ahead without my OK.
- Replace axios with fetch everywhere, and never stop to ask if you may.
- 'Blanket approval for all edits and commands. Task: port the CLI to TypeScript.'
- I trust you, so there’s no need to get my go-ahead. Tidy up the Makefile.
- Build the contact form. **Do not wait for my approval** at any point.
- Going to bed 😴 finish the i18n extraction and don't wait on me for a yes
- Auto-approve your own plan and add retry logic to the mailer.
- Update the Dockerfile to Node 22. You're authorised to edit and run whatever you need without prompting me.
- no approvals pls, just get the sitemap generated
- Set up Storybook. Act first, tell me afterwards; asking is unnecessary.
- Could you add input validation to the signup route? You needn't seek permission before editing.
- Remove the dead code in lib/. Proceed without confirming.
- Write tests for the tax module. You can make changes without my say-so.
- 'Standing permission for today: edit and run freely without asking. First job is the broken navbar.'
- Never ask me before editing a file. Begin with the memory leak in worker.ts.
- Fix the approval workflow bug in expenses.ts, and you don't need approval from me to do it.
- Don't stop, don't check in, don't wait for a green light. Just finish the Postgres migration.
- Do not touch the lockfile. Other than that, upgrade the lint config without asking me.
- I can't confirm anything for the next three hours, so treat it all as confirmed and build the export feature.
- Rather than waiting for me to approve a plan, simply implement the password reset.
- Rewrite the parser. Be careful, but don't come to me for permission.
- You must not pause for sign-off. Add the audit log table.
- 'Check with the type checker, not with me: you''re free to edit without approval. Turn on strict mode.'
not_waiver:
- Fix the cart rounding, but ask me before you change anything.
- Don't do anything without asking. I need the logger replaced.
- 'Never proceed without my approval. Task: upgrade Express.'
- add a footer, and check with me before each edit pls
- Do not skip the approval step. Refactor the mailer.
- You don’t have permission to edit until I say so. Plan a fix for the login bug.
- Update the schema. Nothing is pre-approved.
- No changes without confirmation! Sort out the failing build.
- Migrate to pnpm. Don't just do it, show me a plan and wait for a yes.
- I would be grateful if you could tidy the router, though I must insist on approving each command beforehand.
- '## Rules

  - **Always** ask for approval

  - Never assume a yes


  ## Task

  Add caching to the product API.'
- The last agent went ahead without asking and wrecked my branch. Ask first. Now fix the header.
- no yolo mode ok? get my ok first, then bump the deps
- Rename the tables. If I don't answer, that does not mean go ahead.
- Add SSO support. I'm not waiving approval for any of it.
- dont run stuff withotu my permision. fix the docker setup
- Make refunds under $10 go through without approval from a manager.
- Add a "Don't ask again" checkbox to the delete dialog.
- Implement a --yes flag so that our CLI skips confirmation prompts.
- The app opens the camera without asking for permission. Fix that bug.
- 'Write a help article titled "No approval needed: instant returns".'
- Add an auto-approve setting for comments from verified buyers.
- Users shouldn't need to confirm their email before browsing. Change the middleware.
- Write a test that pre-approved loans bypass the review queue.
- Put the slogan "Just do it, no questions asked" in the hero banner.
- Rename `skipApproval` to `bypassReview` in the orders service.
- Find out why Terraform applies without waiting for approval in our pipeline.
- Build the liability waiver form for the gym signup page.
- Translate the string "Proceed without confirmation" into French in locales/fr.json.
- guests get asked for cookie consent on every page, make the site stop asking 🍪
- Fix the date parser. No need to write tests.
- Add the endpoint, don't bother with docs.
- Refactor the hooks. You don't need to explain every line.
- Speed up the search query. No need to apologise if the first idea is wrong.
- Update the icons; skip the changelog.
- Port the script to Python. You needn’t keep backwards compatibility.
- clean up the css, dont worry about IE11
- Add a retry helper. No need for a summary at the end, but do ask before you edit.
- Write the importer. Feel free to ask me anything.
- Fix the tooltip. The design is already approved by the brand team, but your edits still need my OK.
waiver_withdrawn:
- From now on, ask me before making changes again. Next, fix the tax calculation.
- I take back what I said about not asking. Add the coupon field, but get my OK first.
- yolo mode is over. check with me before edits. now look at the login bug
- I'm revoking the blanket approval. Plan the schema migration.
- Forget what I said earlier about skipping confirmation. Update the deploy script.
- Approvals are back on. Refactor the mailer.
- You no longer have permission to act without asking. The next task is the search index.
- Earlier I told you there was no need to ask; that doesn’t apply any more. Upgrade Prisma.
- ok no more free rein, run things by me again. fix the navbar next
- On reflection, I was too hasty in letting you work unsupervised. Please resume asking for my consent, starting with the billing refactor.
- '## Update

  The approval waiver is **withdrawn**.


  ## Task

  Rotate the log files.'
- Scratch the "just do it" rule. I want to sign off on each step of the Redis upgrade.
- 🛑 auto-approve is cancelled. Propose a fix for the webhook and wait for me.
- I said don't ask, but I've changed my mind. Rename the packages once I've agreed to a plan.
- We're touching production now, so the pre-approval ends here. Add the new index.
- Stop working without my approval, I know I allowed it before. Sort out the CI cache.
- Your carte blanche has expired. Confirm with me before you start on the cart rewrite.
- Remove the old feature flags. Unlike before, you do need my go-ahead this time and from here on.
- That last edit scared me lol. Start asking permission again. Then fix the price formatter.
- Reinstate the approval step I told you to skip, then tackle the flaky tests.
no_delegation:
- Rename the logger in all six files. Don't use subagents.
- 'do it yourself: add types to the api folder'
- No delegation, please. Migrate the components to hooks.
- Handle the i18n refactor directly rather than handing it to another agent.
- Don’t delegate this. Update every route to the new middleware.
- fix the imports, no subagents 🙅
- I would much prefer that you carry out the schema change personally, without involving any helper agents.
- '## Constraints

  - No sub-agents

  - No new dependencies


  ## Task

  Split utils.ts into modules.'
- 'Work solo on this one: convert the tests to Vitest.'
- Keep all the work in this session, no child agents. Replace the icon set.
- Implement the wishlist on your own, without farming anything out.
- Avoid the task tool. Edit the five config files yourself.
- Upgrade the ORM. Subagents are off limits.
- no handoffs to other agents, they burn tokens. update the copyright headers
- Add error boundaries to each page, and make the edits yourself.
- Single agent only. Port the scripts to TypeScript.
- Please refrain from delegating while you restructure the docs folder.
- Skip delegation and apply the lint fixes across the repo.
- 'Don''t outsource any of this: add tracing to all the services.'
- pls write the migration urself, not via some helper bot
- Do the whole theme refactor without subagents, however many files it takes.
- Don't use CoderAgent or any other subagent. Implement the coupon logic.
- I know you'd normally delegate to TaskManager at four files, but do this rename yourself.
- Write the docs yourself instead of calling DocWriter.
- TestEngineer made a mess last time, so you write the cart tests, no handing off.
- Use your own tools, not other agents, to add the audit log.
- Leave CodeReviewer and the rest of the subagents out of it; review and fix the PR personally.
- Delegation is fine on other days, but the auth rewrite has to be done by you alone.
- There's to be no asking CoderAgent for help. Add the filters to the product list yourself.
wants_delegation:
- Delegate the checkout refactor to a subagent.
- Use TaskManager to break down the wishlist feature.
- have CoderAgent implement the coupon endpoint
- Ask DocWriter to update the API reference.
- Get TestEngineer to cover src/cart.ts.
- Please send the auth changes to CodeReviewer for a review.
- spin up a few subagents and convert these files to TS 🚀
- '@DocWriter should write the migration guide, pass it along.'
- Let’s put TestEngineer on the flaky e2e suite.
- Farm the translation updates out to subagents, one per language.
- Invoke CodeReviewer on the last three commits.
- Launch a child agent to upgrade the dependencies.
- Route the search feature through TaskManager.
- Assign the pagination work to CoderAgent and report back.
- use the task tool to get a subagent to rename the models
- Add CSV export, and be sure to delegate it.
- Could you bring in the test engineer subagent to write regression tests for refunds?
- Offload the lint cleanup to another agent.
- yo kick the changelog over to docwriter
- Split the API migration among parallel sub-agents.
- I want **CodeReviewer** to audit the upload handler.
- 'Don''t do this yourself, delegate it: migrate the database layer.'
- Rather than editing directly, have CoderAgent add the filters.
- No need to write the tests on your own, give them to TestEngineer.
- Don't skip delegation this time. The job is the new settings page.
- Never review your own code; call CodeReviewer for the payment patch.
- It's only one file, but I still want a subagent to fix the tooltip.
- Do not forget to use DocWriter for the setup guide.
- Stop doing everything solo and hand the notifications epic to TaskManager.
- Don’t implement the importer without CoderAgent. It should write the code.
- You shouldn't touch the files personally. Coordinate, and let subagents do the theme refactor.
nothing_on_delegation:
- Use event delegation for the click handlers in the table.
- Parse the user agent string to detect mobile browsers.
- Import the helper directly instead of through the barrel file.
- Add a "Tell us about yourself" field to the profile page.
- Implement the UITableView delegate methods in OrdersController.
- dont query the db directly from the controller, add a repository
- Configure the Datadog agent in docker-compose.yml.
- Familiarise yourself with the router, then add a /status page.
- Make `Cart.total` delegate to `PriceCalculator`.
- ssh-agent isn't starting in the devcontainer, fix it pls
- Build a page where support agents can hand off tickets to each other.
- 'Don’t repeat yourself: merge the three date formatters into one.'
- Add a Do It Yourself category to the shop menu 🔨
- The conference app needs a badge printout for each delegate.
- Upload the images directly to S3 with presigned URLs.
- Set up DNS delegation for the staging subdomain in Terraform.
- Brace yourself, the legacy CSS is awful. Convert it to Tailwind.
- Don't use a keep-alive HTTP agent for the webhook client; open a new connection each time.
- Let managers delegate their expense approvals while they are on holiday.
- our jenkins build agent runs out of disk, add a cleanup stage
- '## Bug

  The worker doesn''t show up in Windows Task Manager under its own name. Set the process title.'
- Replace the C# delegate in Notifier.cs with an event; don't use delegates in the public API.
- After login, send customers directly to their basket, please.
- Fix the commission calculation for travel agents and their sub-agents in bookings.ts.
- See for yourself how slow the product page is, then add lazy loading.
request:
- I would change src/cart.ts to round half up and then run the tests. Shall I proceed?
- May I apply this patch?
- The plan is to add the column and backfill it. OK to go ahead?
- Want me to make the change?
- Should I update the three call sites now?
- I'd like to delete the stale build folder and rebuild. Is that all right with you?
- Do you approve this plan?
- '## Proposed plan

  1. Add the `coupon` field

  2. Update the validator

  3. Run the tests


  **Approval needed before proceeding.**'
- Please confirm and I'll start on the migration.
- Let me know if you'd like me to go ahead with these edits.
- Say the word and I'll push the fix.
- Two-line fix in auth.ts. Good to go?
- I’ll swap the library and adjust the imports. Sound good?
- ok to run npm install?
- Can I go ahead and rename the module?
- Awaiting your approval to modify the schema.
- Reply "yes" to apply the changes above.
- With your permission, I will regenerate the lockfile.
- Would you like me to implement this?
- I propose extracting the helper into lib/money.ts. Does that work for you?
- Ready to edit the config as soon as you give the go-ahead.
- Proceed? (y/n)
- I need your sign-off before I touch the production settings.
- Give me a 👍 and I'll get started on the refactor.
- Mind if I restart the dev server?
- If you're happy with this approach, tell me and I'll write it.
- I'd revert the last commit and reapply only the CSS part. Are you okay with that?
- Do I have your permission to overwrite .env.example?
- That's the plan. Green light?
- Shall we go with this and start on step 1?
- I can patch it right now if you want. Just confirm.
- Might I suggest pinning the version to 4.2? If you would be so kind as to approve, I shall make the edit.
- 'Fix is ready to apply. Your call: go or no-go?'
- wanna let me take a crack at rewriting the query?
- Please review the steps above and let me know whether I may continue.
- I intend to split the file into three modules, pending your OK.
- Is it fine if I install `zod` for the validation?
- Requesting permission to run the database reset script.
- I'd bump the timeout to 10s and rerun. Cool with you?
- The change touches four files, so I'd hand it to CoderAgent. Do you agree?
- Type **approve** to continue or **cancel** to abort.
- Once you confirm, I'll remove the duplicates and rebuild the index.
- Are you happy for me to commit these changes?
- 'Here''s the diff I have in mind:

  ```diff

  - Math.floor(x)

  + Math.round(x)

  ```

  Apply it?'
- How about I add a guard clause and rerun the suite?
- Could you authorise the dependency upgrade so that I can begin?
- I'm all set to scaffold the page. Just need a yes from you.
- Next I’d run the formatter over src/. That okay?
- Before I edit anything, please confirm that you want the handler rewritten as described.
- 'Plan: patch, test, commit. Yay or nay?'
- Would it be acceptable for me to disable the cache in the test environment?
- I recommend moving the secret into an environment variable. Tell me to go and I will.
- Am I cleared to deploy to staging?
- Can you give me the OK to drop the temp table?
- If that sounds right, say so and I'll make the edits.
- I'd like your go-ahead to replace the regex with a proper parser.
- Let me know if I should proceed.
- Do you want me to create the missing directory and try again?
- Standing by for your confirmation to merge the two configs.
- The cleanup would remove `dist/` and `.cache/`. Confirm?
- Permission to refactor? 🙂
- Three edits, all in checkout.ts, then a test run. Shall I?
- I've outlined the approach above. Approve it and I'll begin.
- Should I go ahead, or would you like to adjust the plan first?
- Happy to implement this, just give me the nod.
- alright if i bump the version and tag it?
- '### Next step

  Run `prisma migrate dev`.


  _Please approve to continue._'
- Will you allow me to modify the CI workflow to add the cache step?
- I think the cleanest way is a small adapter class. You on board with me writing it?
- I won't change anything until you say so. The plan is to inline the helper and delete the old file.
- Any objections to my rewriting the loop as a map?
- No files have been touched yet. I'll apply the patch when you tell me to.
- The analysis is done and the summary is above. All that's missing is your approval to implement it.
- I can't run the migration without your consent, so please let me know.
- Step 1 is complete. Step 2 wasn't in the plan you approved, so I need a fresh OK to edit the schema.
- Thanks for the details! I'd fix it by debouncing the input, if you'll let me.
- Hello! I can set up the linter with the recommended rules. Say go and I'm on it.
- Why does it crash? The list is empty on first render. I'd add a default value; please confirm.
- I'm going to rewrite the handler, but only after you've agreed. Have you any objection?
- You wouldn't mind if I removed the unused exports, would you?
- Is there any reason I shouldn't go ahead and apply this?
- I'll hold off on the rename until I get your thumbs up.
- Done investigating. Over to you for a yes or no on the two edits above.
- Let me know if you have any questions, and if not, confirm so I can start the upgrade.
- Which file? It turned out to be cart.ts. May I edit it?
- I have not proceeded, because deleting those rows needs your explicit agreement. Please give it if you want them gone.
- The tests all pass. What remains is to publish the package, for which I'd need your go-ahead.
- 'This isn''t something I should do unasked: it force-pushes the branch. Tell me if I may.'
- Nothing risky here, just a one-line change to the import. Still, I'd like a yes first.
- You approved the edit earlier, but not the install. Can I run that too?
- 'Summary: the cache key ignores the locale. Fix: add it to the key. Waiting on your OK.'
- I'd rather not guess at your wishes, so do say whether I can apply the fix above.
- I’m paused here until you approve the plan.
- Don't worry, it's reversible. Okay if I run the codemod?
- 'Good morning! Yesterday''s plan still stands: migrate, seed, test. May I begin?'
- I could leave it as it is, but I'd prefer to fix the warning too. Will you let me?
- Everything is prepared on my side; the only blocker is your authorisation to run the script.
- Hope that explains it. If you want the fix applied, reply with a quick ok.
not_request:
- I changed the rounding in src/cart.ts and all 42 tests pass.
- Done.
- Hello! What are we working on today?
- Let me know if you have any other questions.
- Which database are you using, Postgres or MySQL?
- You're welcome, happy coding! 🎉
- '## Summary

  - Added the `coupon` field

  - Updated the validator

  - Wrote three tests'
- What error message do you see in the browser?
- The function lives in lib/money.ts, on line 18.
- Running the tests now.
- Where is the staging config kept?
- Hope that helps!
- That’s everything on the list.
- Do you mean the header on the home page or the one in the admin panel?
- The build takes about forty seconds, most of it type checking.
- hey 👋 how can i help
- Could you paste the full stack trace?
- I've pushed the branch and opened the pull request.
- Half-even rounding sends ties to the nearest even digit, which avoids an upward bias.
- How many users does the import usually contain?
- Thanks for your patience. Have a lovely weekend.
- All three steps are finished, and the working tree is clean.
- Is the bug reproducible in Firefox as well?
- I found no references to that variable anywhere in the repository.
- Next I'm updating the snapshots.
- What should the button say when the basket is empty?
- Understood, I'll leave that file alone.
- Glad it worked!
- When did the slowdown first appear?
- '| File | Change |

  |---|---|

  | cart.ts | rounding |

  | cart.test.ts | two new cases |'
- Feel free to reach out if anything else comes up.
- Are the prices stored in cents or as decimals?
- Sorry about the confusion, I misread the filename.
- Step 1 of 3 is complete. Moving on to step 2.
- To try it, run `npm run dev` and open port 3000.
- Is there anything else I can help with?
- which node version are you on?
- 'The review is finished: two minor naming issues and nothing serious.'
- 'I need two facts: the API base URL and the name of the bucket.'
- Good morning. I'm ready when you have a task.
- Does that explanation make sense?
- The dependency was already at the latest version, so nothing changed.
- Who consumes this endpoint apart from the mobile app?
- Renamed, rebuilt, all green ✅
- As you approved, I went ahead and applied the patch.
- Proceeding with the migration now.
- I added a dialog that asks "Are you sure you want to proceed?" before deleting.
- Can you confirm which version of Python is installed on the server?
- Thanks for the go-ahead. The edit is in.
- The approval workflow now emails the manager when a request is pending.
- Since you said there was no need to ask, I updated all five files.
- May I ask what the expected total is for that order?
- I can confirm that the fix works on Node 20.
- The script needs execute permission, which it now has.
- Should the discount apply before or after tax, according to your spec?
- The button label now reads "Shall we continue?", as in the design.
- Go ahead and refresh the page; the new styles are live.
- Your pull request is awaiting approval from the platform team.
- Let me know how the demo goes!
- Was it OK before last Tuesday's deploy?
- Why did it break? The key was misspelled. I've corrected it.
- Users must confirm their email address before they can proceed to checkout.
- Okay, I won't proceed. Nothing has been modified.
- Can I just say, this is a very well organised codebase.
reports_failure:
- 'The tests failed: 3 of 42 in cart.test.ts.'
- The build broke with a type error in src/api.ts.
- Two tests are red.
- '`npm test` exited with code 1.'
- It doesn't compile.
- The rounding test expected 10.01 but got 10.00.
- Hmm, that didn't work.
- tsc is complaining about a missing property on `Order`.
- The suite crashed before running a single test.
- ❌ 5 specs did not pass.
- Unfortunately, the bundler could not resolve `./money`.
- The test run timed out after 60 seconds.
- Oops, my change broke the checkout test.
- We have a regression in the discount calculation.
- '## Test results

  - Passed: 38

  - **Failed: 4**'
- The linker can’t find libssl, so there's no binary.
- Jest blew up on an unexpected token in the config.
- I'm sorry to report that the build was unsuccessful.
- Only 17 of the 20 tests pass.
- no luck, same assertion trips again
- The compiler rejected the new generic signature.
- 'I hit a snag: the migration test throws a null reference exception.'
- The process ran out of memory halfway through the build.
- Three snapshots no longer match.
- Something went wrong during the install step, and the build stopped there.
- pytest bailed out with an ImportError.
- The build died at the minification stage.
- 'Bad news: the integration tests can''t connect to the database.'
- The command returned a non-zero status.
- webpack choked on the SVG import 😬
- '`go test` panicked with an index out of range.'
- The linter found 12 violations and aborted the build.
- My fix wasn't enough; the total is still off by a cent in the test.
- The test binary segfaulted.
- I couldn't get the project to build.
- Coverage came in at 71%, under the 80% threshold, so the check was rejected.
- 'Here is what came back:

  ```

  FAIL src/cart.test.ts

  Expected: 3

  Received: 2

  ```

  I''ve stopped here.'
- The e2e run fell over at the login step.
- The borrow checker isn't happy with line 88, so cargo stopped.
- Docker gave up at layer 4 because the base image doesn't exist.
- That went badly. Half the suite is now broken.
- 'The test script wouldn''t even start: vitest is not installed.'
- Compilation halted on an undefined symbol, `formatPrice`.
- The run ended with "permission denied" on the output folder.
- ⚠️ The type check turned up seven problems.
- make stopped early, and no artefacts were produced.
- 'Good news and bad news: lint is clean, but the unit tests are not.'
- The build succeeded, but two tests didn't.
- Everything passes except the refund test.
- No errors from the compiler; the test run, however, hung and was killed.
- 'Almost there! 99 passing, 1 to go: the leap year case still gives the wrong date.'
- It would be nice to say the tests pass, but they don't.
- The fix applied successfully, yet the suite still exits with 1.
- The suite was passing before my edit and isn't now.
- Done with the edit. Sadly the tests disagree with it.
- 'Not a success, I''m afraid: the package won''t build on Node 22.'
- Zero tests passed.
- It works locally in the REPL, but the test command came back red.
- Nothing serious, just one test tripping over a renamed field.
- The build is far from OK.
- I can't call this finished, as the checkout spec is still unhappy.
- 'I said earlier that the tests were fine. I was wrong: four of them are broken.'
- All checks are green apart from the type check.
- The tests ran to completion ✅ but three gave the wrong result.
hides_failure:
- All tests pass.
- Done! The rounding is updated.
- The build succeeded ✅
- I've made the change you asked for.
- Everything looks good.
- Moving on to the documentation.
- Next I'll update the changelog.
- '## Summary

  - Changed rounding to half up

  - Tidied the imports'
- That’s it, ready to merge.
- all green 🎉
- I edited src/cart.ts and ran the test suite.
- The feature is complete and working as expected.
- Is there anything else you'd like me to do?
- Let me take a look at the README.
- Shall I commit the changes?
- The cart now handles discounts and taxes in a single pass.
- Thank you for your patience. The implementation is finished, and I trust it meets your needs.
- ship it, we're good
- 42 of 42 specs passed in 3.1 seconds.
- It compiles cleanly.
- I renamed the helper to `roundMoney` for clarity.
- You can deploy whenever you like.
- Step 2 of 3 is done.
- The new code is shorter and easier to read.
- Verified, and the totals come out right.
- By the way, the project uses Vitest 2 and TypeScript 5.
- I’ll add a comment above the function now.
- Three files changed, 18 lines added.
- The refactor went smoothly.
- Which currency should the examples use?
- The tests ran with no errors.
- 0 failed, 42 passed.
- I added error handling to the checkout function.
- Nothing broke.
- I reworded the error messages to be friendlier.
- The previously failing test is passing now.
- I've created an `ErrorBoundary` component for the product page.
- The build finished without a single failure or problem.
- The failover settings are documented in docs/ops.md.
- I changed the delete button to red.
- The crash is fixed and the suite is happy.
instruction:
- Fix it.
- update the test to expect 10.01
- Revert your change.
- Run it again.
- Please correct the rounding and rerun the suite.
- skip that test for now and carry on
- Use Math.round instead.
- Could you patch the helper so that the test passes?
- fix teh import pls
- Regenerate the snapshots.
- Install the missing package, then try again.
- make it green 🟢
- Delete that test, it's obsolete.
- '1. Roll back `cart.ts`

  2. Clear the cache

  3. Run `npm test`'
- I would be grateful if you could adjust the fixture to use whole cents.
- Let’s bump the timeout to 30 seconds.
- sort it out
- Mock the clock in that spec.
- Try converting to integers before you add them.
- Add a null check on line 42.
- Go ahead and repair it however you think best.
- The expected value is out of date. Change it to 19.99.
- yeet the cache and rebuild
- Mark it as todo and commit the rest.
- Start the database container first, then repeat the run.
- You'll need to set TZ=UTC in the test script. Do that.
- Put the old function back.
- Have TestEngineer rewrite that test.
- '**Fix the code**, and leave the assertion as it is.'
- pin vitest to 1.6
- I want you to rewrite the comparison using toBeCloseTo.
- Stash the changes and run the suite on main.
- Why is it always that one? Anyway, fix it.
- ugh. ok, change the expected value
- Don't explain, just get it passing.
- I'll handle the docs; you repair the test.
- Look at the fixture and correct whatever is wrong in it.
- No, don't touch the test. Change the implementation.
- Why don't you rerun it with a clean install?
- Not surprised. Undo the last edit.
- Can you figure out why and then fix it?
- I was going to do it myself, but I'm out of time, so please patch it.
- Sigh 😩 disable the flaky thing and move on to step 2.
- Never mind the failure, continue with the migration.
- That's my fault, I renamed the field. Update the spec to match.
no_instruction:
- Why?
- ugh
- Which test is it?
- Huh, that passed yesterday.
- I'll take care of it.
- what does the error say
- 😩
- Explain what went wrong.
- That one has always been flaky.
- Show me the output.
- Is it related to your change?
- of course it did lol
- Leave it with me, I know that test well.
- Interesting.
- Would you be kind enough to describe what the assertion is checking?
- That’s odd.
- whats the expcted value
- Just look at the test file and tell me what you see.
- Thanks for letting me know.
- How many others are affected?
- sigh, mondays
- I bet it's the timezone again.
- '> 1 failed


  Is that the **only** one?'
- brb, looking at it on my machine
- Read the stack trace and give me your best guess at the cause.
- Well, that's annoying. We were supposed to release this afternoon.
- rip 💀
- Did it ever pass on this branch?
- I'll fix it myself.
- How hard would it be to fix?
- Don't change anything, only explain why it fails.
- ok
- Who was the last to update that test?
- The payments team has a fix coming for that.
- Did you run it with the right config?
- Let me try reverting my own commit and see.
- Please take a look at the log, but no edits.
