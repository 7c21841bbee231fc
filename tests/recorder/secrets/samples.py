"""Texts with a made-up secret at `§`, and texts that only look as if they had one."""

import string
from base64 import b64encode
from random import Random

MIXED, HEX = string.ascii_letters + string.digits, "0123456789abcdef"


def drawn(length, alphabet=MIXED, seed=0):
    return "".join(Random(seed).choices(alphabet, k=length))


def encoded(text):
    return b64encode(text.encode()).decode()


def armour(side, what="RSA PRIVATE KEY"):
    return f"-----{side} {what}-----"


def lines(block):
    """The lines of a table, in which `¶` is a line break."""
    return [line.strip().replace("¶", "\n") for line in block.strip().split("\n")]


GENERATED, LETTERS = drawn(32, seed=3), drawn(16, string.ascii_letters, seed=4)
KEY_LINES = [drawn(64, MIXED + "+/", seed) for seed in (5, 6, 7)]

# Any password is hidden here, even a word.
PASSWORDS = lines(r"""
    DB_PASSWORD=§
    export DB_PASSWORD=§ && run
    export DB_PASSWORD=§; run
    3: PGPASSWORD=§ psql -h db
    docker run -e MYSQL_ROOT_PASSWORD=§ -d mysql
    docker run -e "REDIS_PASS=§" redis
    DB_PASSWORD_PROD=§¶PORT=80
    DB_PASSWORD=§\nURL=${HOST}
    SSHPASS=§ sshpass -e ssh -p 2222 host
    MYSQL_PWD=§ mysql
    DB_PASSWORD ?= "§"
    $env:DB_PASSWORD = "§"
    run ${DB_PASSWORD:-§}
    environment:¶  POSTGRES_PASSWORD: §¶  POSTGRES_DB: shop
    environment:¶  - POSTGRES_PASSWORD=§
    db:¶  password: §  # rotate
    12→  password: §¶13→  port: 80
    app.yml:12:  password: §
    -  password: §¶+  user: kim
    password: |¶  §¶user: kim
    password: >-¶    §
    00003| spring.datasource.password=§
    [pypi]¶username = kim¶password = §
    password = "§"
    password: str = '§'
    const password: string = "§";
    password := "§"
    var dbPassword string = "§"
    let password: &str = "§";
    PASSWORD = (¶    "§"¶)
    connect(user="kim", password="§")
    const pw = process.env.DB_PASSWORD || "§";
    auth: {user: "kim", pass: "§"}
    'password' => '§',
    define('DB_PASSWORD', '§');
    os.environ["DB_PASSWORD"] = "§"
    os.getenv("DB_PASSWORD", "§")
    setenv("DB_PASSWORD", "§", 1);
    props.put("mail.password", "§");
    {"password": "§", "n": 1}
    {\"password\":\"§\"}
    {\\\"password\\\": \\\"§\\\"}
    {"db_password": {"value": "§"}}
    {"user": "kim", "password": "§
    Server=db;User Id=sa;Pwd=§;
    Server=db;Password=§;Encrypt=true
    host=db password=§ dbname=shop
    jdbc:mysql://db/shop?user=kim&password=§&ssl=true
    curl -d 'user[password]=§&remember=1' host
    //registry.shop.io/:_password=§
    ENV DB_PASSWORD §
    ENV DB_PASSWORD="§"
    set -gx DB_PASSWORD §
    <password>§</password>
    <password>¶  §¶</password>
    <password><![CDATA[§]]></password>
    <setting name="Password" serializeAs="String">¶  <value>§</value>
    <add value="§" key="DbPassword"/>
    source.setPassword("§");
    storePassword '§'
    #define WIFI_PASSWORD "§"
    The password is "§"
    [("DB_PASSWORD", "§")]
    get(url, auth=("kim", "§"))
    CREATE USER kim IDENTIFIED BY §;
    ConvertTo-SecureString "§" -AsPlainText
    terraform apply -var 'db_password=§'
    helm install db --set auth.rootPassword=§,auth.database=shop
    java -Dspring.datasource.password=§ -jar a.jar
    redis-cli --pass §
    psk="§"
    <wsse:Password Type="text">§</wsse:Password>
    <entry key="db.password">§</entry>
    <key>Password</key>¶<string>§</string>
    <add key="ClearTextPassword" value="§" />
    <property name="password" value="§"/>
    <property><name>db.password</name><value>§</value></property>
    <user name="kim" password="§"/>
    - name: DB_PASSWORD¶  value: §¶- name: PORT
    - name: DB_PASSWORD¶  value: "§"
    - value: §¶  name: DB_PASSWORD
    +    - name: DB_PASSWORD¶+      value: §
    8→- name: DB_PASSWORD¶9→  value: §
    [{"name": "DB_PASSWORD", "value": "§"}]
    [{"value": "§", "name": "DB_PASSWORD"}]
    {¶  "Name": "/shop/db/password",¶  "Type": "SecureString",¶  "Value": "§"¶}
    ParameterKey=DBPassword,ParameterValue=§
    variable "db_password" {¶  type = string¶  default = "§"¶}
    kind: Secret¶stringData:¶  username: kimberly¶  login-word: §
    machine api.shop.io login kim password §
    machine api.shop.io¶  login kim¶  password §¶
    1→machine shop.io¶2→login kim¶3→password §
    db.shop.io:5432:shop:kim:§
    *:*:*:postgres:§
    requirepass §
    redis-server --requirepass §
    CREATE USER 'kim'@'%' IDENTIFIED BY '§';
    alter user kim identified with caching_sha2_password by '§'
    CREATE ROLE kim WITH LOGIN PASSWORD '§';
    ALTER USER kim PASSWORD '§';
    CREATE LOGIN kim WITH PASSWORD = '§';
    postgres://app:§@db:5432/shop
    redis://:§@localhost
    https:\/\/kim:§@shop.io
    kim:§@tcp(db:3306)/shop
    mysql --password=§ shop
    mysql --password § shop
    tool --db-password "§" --verbose
    tool \¶  --password § \¶  --verbose
    keytool -list -storepass §
    mysql -u root -p§ shop
    mysqldump -uroot -p'§' shop > shop.sql
    docker exec db mysql -p§ -e 'select 1'
    curl -u kim:§ https://shop.io
    curl -sSu "kim:§" https://shop.io
    curl -X POST "https://shop.io/?a=1&b=2" \¶  --user 'kim:§'
    http -a kim:§ shop.io
    sshpass -p § ssh -p 2222 host
    twine upload -u __token__ -p § dist/*
    sshpass -p'§' scp a host:
    redis-cli -h cache -a § ping
    docker login -u kim -p § registry.shop.io
    az login --service-principal -u app -p § --tenant shop
    mongosh -u kim -p § shop
    sqlcmd -S db -U sa -P § -Q go
    zip -r -P § a.zip src
    ldapsearch -D cn=kim -w § uid=kim
    openssl rsa -in a.pem -passin pass:§
    smbclient //host/share -U kim%§
    htpasswd -bc .htpasswd kim §
    rabbitmqctl add_user kim §
    gh secret set DEPLOY --body "§"
    gh secret set DEPLOY -b § --repo a/b
    az keyvault secret set --name a --value §
    kubectl create secret generic db --from-literal=password=§
    echo § | docker login -u kim --password-stdin
    echo -n "§" | gh secret set DEPLOY
    printf '%s' '§' | sudo -S apt update
    docker login --password-stdin <<< "§"
    echo 'kim:§' | chpasswd
    ["mysql", "--password", "§", "shop"]
    ["mysql", "-p§", "shop"]
    ["curl", "-u", "kim:§", "shop.io"]
    ['sshpass', '-p', '§', 'ssh']
    ["docker", "login", "-p", "§"]
""")

# A generated value is hidden here.
KEYS = lines(r"""
    AZURE_OPENAI_KEY=§
    RAILS_MASTER_KEY=§
    APP_KEY=§
    AZURE_STORAGE_KEY=§
    GITHUB_PAT=§
    KEY=§
    get(url, cookies={"sessionid": "§"})
    {"name": "session", "value": "§", "domain": "shop.io"}
    SECRET_KEY_BASE=§
    TOKEN_GITHUB=§
    AUTH_SALT='§'
    stripeKey: "§",
    licenseKey = "§"
    token: §
    connect(token=§)
    aws_secret_access_key = §
    aws configure set aws_secret_access_key §
    npm config set //registry.shop.io/:_authToken §
    //registry.shop.io/:_authToken=§
    _auth=§
    {"auths": {"shop.io": {"auth": "§"}}}
    client-key-data: §
    AccountName=shop;AccountKey=§;EndpointSuffix=core.windows.net
    Endpoint=sb://shop/;SharedAccessKeyName=Root;SharedAccessKey=§
    deploy --token § --prod
    deploy --api-key=§
    vault login §
    curl -H 'X-Api-Key: §' shop.io
    curl -H "PRIVATE-TOKEN: §" shop.io
    curl -H 'X-Auth-Token:§' shop.io
    curl -H 'X: Bearer §' shop.io
    Authorization: §
    > authorization: Basic §
    {"Authorization": "Token §"}
    req.Header.Set("Authorization", "Bearer §")
    [("x-api-key", "§"), ("accept", "*/*")]
    {"X-Api-Key": ["§"]}
    {"key": "x-api-key", "value": "§"}
    - name: MAPS_KEY¶  value: §
    The API key is §.
    **API Key:** §
    Use the token `§` for that
    | SHOP_API_KEY | § |
    Cookie: theme=dark; sessionid=§; lang=en
    < set-cookie: _shop=§; Path=/; Expires=Wed, 01 Jan 2031 00:00:00 GMT
    {"Cookie": "sid=§"}
    curl -b 'sid=§' shop.io
    curl --cookie "a=1; sid=§" shop.io
    https://host/?access_token=§&page=2
    https://host/a?token=§
    https://s3.shop.io/a?X-Amz-Expires=60&X-Amz-Signature=§
    https://s3.shop.io/a?X-Amz-Security-Token=§&b=1
    https://storage.shop.io/a?X-Goog-Date=1\u0026X-Goog-Signature=§
    https://shop.blob.core.windows.net/a?sv=2024-01-01&amp;sig=§&amp;sp=r
    https://shop.io/api/hook?code=§
    https://§@github.com/a/b.git
    https://hooks.slack.com/services/§
    https://discord.com/api/webhooks/§
    apiVersion: v1¶data:¶  dsn: §¶kind: Secret¶metadata:¶  name: database
    {"kind": "Secret", "data": {"dsn": "§"}}
    {"kty": "EC", "crv": "P-256", "d": "§"}
""")

TOKENS = [
    *(start + drawn(40) for start in ("sk-", "xai-", "gsk_", "hf_", "npm_", "lin_api_", "sk_live_", "whsec_", "ntn_")),
    *(f"gh{letter}_" + drawn(36) for letter in "pousr"),
    *(f"gl{what}-" + drawn(24) for what in ("pat", "dt", "rt", "cbt", "oas")),
    *(start + drawn(64, HEX) for start in ("dop_" + "v1_", "shp" + "at_", "pul-", "rubygems_", "sntryu_", "xkeysib-")),
    *(start + drawn(90) for start in ("hvs.", "ATATT" + "3x", "pypi-" + "AgE", "github_" + "pat_", "glc_", "ya29.")),
    *(start + drawn(44) for start in ("dp." + "pt.", "pscale_" + "pw_", "GOCSPX-", "dckr_" + "pat_", "sha256~")),
    *(start + drawn(32, HEX) for start in ("dapi", "SK")),
    "sk-" + "ant-api03-" + drawn(95, MIXED + "_-"),
    "AKIA" + drawn(16, string.ascii_uppercase + "234567"),
    "AIza" + drawn(35),
    "xox" + "b-1234-5678-" + drawn(24),
    "SG." + drawn(22) + "." + drawn(43),
    "AGE-SECRET-" + "KEY-1" + drawn(58, string.ascii_uppercase + "2345"),
    "1234567890:" + "AA" + drawn(33),
    "abc8" + "Q~" + drawn(34),
    "pat" + drawn(14) + "." + drawn(64, HEX),
    "eyJhbGciOiJIUzI1NiJ9" + ".eyJzdWIiOiIxMjM0In0." + drawn(43),
]

HARMLESS = lines(r"""
    password = input('Password: ')
    password = os.environ['DB_PASSWORD']
    password = os.getenv("DB_PASSWORD", "")
    connect(user=user, password=password)
    connect(password=args.password, token=self._token)
    connect(host=host,¶password=db_pw)
    connect(¶    password=hashed,¶)
    load(pem, passphrase=passphrase¶)
    sign(pem, password=typed¶)
    ``password`` is ``None`` if there is no such part
    def read(self, name, pwd=None):
    def login(password: str, token: Optional[str] = None):
    class Login:¶    password: SecretStr¶    token: bytes
    if ok:¶    password = candidate¶    self.password = typed
    interface User { password: string; token: Token2 }
    password: string
    password: z.string().min(8)
    password: Yup.string().required(),
    password: req.body?.password
    const token = await getToken();
    const apiKey = cfg.srv.jwtPwd
    subject_token: oidcToken,
    token = lexer.next_token()
    secret = b64decode(raw)
    SECRET_KEY=get_random_secret_key()
    API_KEY=process.env.KEY
    if token == 'identifier':
    token = "left_paren"
    token: tokens2
    token: Uint8Array
    private_key: Ed25519PrivateKey
    function seal(signerPrivateKey: Uint8Array, password: Uint8Array)
    sign({secret: base64Key, token: oauth2Token})
    use crate::token::Kind2Parser;
    type={shown ? "password" : "textarea"}
    print("password: " + typed + " given")
    log("DB_PASSWORD=", value, "set")
    "@inquirer/password": "^4.0.10"
    "csrf-token": "1.12.30-beta.2"
    first_pass = 'lexing'
    {"should_pass": "always"}
    bypass = "everything"
    {pass: 'green', fail: 'red'}
    --- PASS: TestE2E_RewindAfterCommit (0.01s)
    max_tokens=4096000000
    tokenizer = "cl100k_base"
    next_page_token = "CAESBggDEgQ1"
    "password": "Enter your password"
    "password": "Must be at least 8 characters"
    "confirm_password": "Confirmer le mot de passe"
    "password": "Contraseña"
    "password": "パスワード"
    "password": "Wachtwoord"
    "forgotPassword": "Vergessen"
    PASSWORD_FIELD = "password"
    RESET_PASSWORD = "auth/reset-password"
    password: "^(?=.*[a-z])(?=.*\d).{8,}$"
    required: ["password", "username"]
    Args:¶    password: the one that was typed
    :param password: what the person typed
    Password: required
    Enter password: ********
    Authorization: Basic authentication is off
    Bearer authentication/authorization is used
    Pass the --password option to set it
    Use --token instead
    --password string   Password of the user
    usage: tool [--password PASSWORD] [--token TOKEN]
    tool --password --verbose
    the password is incorrect
    set requirepass in the settings of redis
    Users are identified by their address
    DB_PASSWORD=${DB_PASSWORD}
    DB_PASSWORD=$(cat /run/secrets/db)
    DB_PASSWORD="$1"
    DB_PASSWORD=¶PORT=8080
    password: "{{ vault_db }}"
    password: <%= ENV["DB"] %>
    password: !Ref Master
    password = var.db_password
    password = f"{prefix}-{suffix}"
    password: '%s'
    GITHUB_TOKEN: ${{ secrets.GITHUB_TOKEN }}
    id-token: write
    API_KEY=your-api-key-here
    API_KEY=<paste it here>
    api_key = "env(WEATHER_API_KEY)"
    api_key: os.environ/SHOP_KEY_2
    token: "test-token-123"
    password: op://vault/db/password
    TOKEN_URL=https://shop.io/oauth2/v4/token
    PRIVATE_KEY=keys/server.pem
    DB_PASSWORD_FILE=/run/secrets/db2
    OLDPWD=/srv/shop/src
    PWD=/tmp/tmp.Xa3fK9zQ1b
    src/token:12:import foo
    src/secret.ts:12:import foo
    /etc/passwd:3:daemon
    SORT_KEY=created_at
    objectKey: "uploads/9fceb02d0ae598e95dc970b7.png"
    sessionKey: "agent:main:9fceb02d0ae598e9"
    GPG_KEY=A035C8C19219BA821ECEA86B64E628F8D684696D
    Revoked token 550e8400-e29b-41d4-a716-446655440000
    existingSecret: agent-fs-s3
    token: "entity.name.h1"
    const allPass = judgments.length > 0
    private_key: PKCS7PrivateKeyTypes,
    url = "password="+typed+"&go=1"
    token = r"[-!#$%&*+.^_|~0-9a-zA-Z]+"
    if password:¶    return
    SET password = :password
    FATAL:  password authentication failed for user "kim"
    Access denied (using password: YES)
    passwd: password updated successfully
    PRIMARY_KEY = "order_id2"
    STORAGE_KEY = "shop.basket.v2"
    SESSION_KEY = "shop-session-v2"
    cache_key: 9fceb02d0ae598e95dc970b74767f19372d61af8
    idempotency_key: 550e8400-e29b-41d4-a716-446655440000
    API_KEY_ID=550e8400-e29b-41d4-a716-446655440000
    token_hash: e3b0c44298fc1c149afbf4c8996fb92427ae41e4
    key: ${{ runner.os }}-node20
    <li key="a1f3c9e2b7d64085">
    secretName: shop-tls-2024
    - name: DB_PASSWORD¶  valueFrom:¶    secretKeyRef: {name: db, key: password}¶- name: MODE¶  value: production
    <input name="password" type="password"><input name="go" value="Continue">
    <label for="password">Kennwort</label>
    kind: ConfigMap¶data:¶  mode: production
    postgres://app:${PASSWORD}@db/shop
    postgres://user:password@localhost/shop
    https://example.com:8080/@scope/name
    https://shop.io/search?key=colour&code=200
    git@github.com:team/shop.git
    mysql -u root -p shop
    mysql -P3306 -h db && mkdir -p build/out
    docker run -p 8080:80 -u 1000:1000 nginx
    curl -u "$LOGIN:$WORD" shop.io
    curl shop.io | sort -u -k1:second
    ssh -p 2222 host
    echo "$TOKEN" | docker login --password-stdin
    Cookie: theme=dark; lang=en-GB
    commit 9fceb02d0ae598e95dc970b74767f19372d61af8
    sha256: e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855
    class task-runner-with-a-very-long-descriptive-name, risk-assessment2024documentation
    npm_config_registry, hf_hub_download, sk-learn
    a token begins with ghp_
""")
HARMLESS += [
    "AKIA" + "IOSFODNN7EXAMPLE is the key in AWS's docs",
    "aws_secret_access_key = wJalrXUtnFEMI/K7MDENG/" + "bPxRfiCYEXAMPLEKEY",
    "GITHUB_TOKEN=gh" + "p_" + "x" * 36,
    f"PUBLIC_KEY={GENERATED}",
    f"deploy_key: ssh-ed25519 AAAAC3Nz{drawn(60)}",
    f'"integrity": "sha512-{drawn(30)}/EAAA{drawn(70)}=="',
    f"if line.startswith('{armour('BEGIN')}'):",
    f"{armour('BEGIN')}\n...\n{armour('END')}",
    *("\n".join([armour("BEGIN", what), *KEY_LINES, armour("END", what)]) for what in ("CERTIFICATE", "PUBLIC KEY")),
    "client-certificate-data: " + encoded(f"{armour('BEGIN', 'CERTIFICATE')}\n{KEY_LINES[0]}"),
]
