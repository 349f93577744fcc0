"""What credentials look like, and what they are called. Patterns are strings, compiled when first used."""

from __future__ import annotations


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Tokens that a service marks with a prefix of its own. Each is at least `SHORTEST_TOKEN` characters long.
SHORTEST_TOKEN = 15
PREFIXED_TOKEN = r"(?:gh[pousr]|github_pat)_\w{20,}|\b(?:{})".replace(
    "{}",
    "|".join(
        (
            r"A[KS]IA[0-9A-Z]{16}\b",
            r"sk-(?:(?:ant|proj)-[\w-]{10,}|[A-Za-z0-9]{20,})",
            r"(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{10,}",
            r"(?:xox[a-z]|xapp|gl(?:pat|ptt|rt|dt|cbt))-[\w-]{10,}",
            r"(?:AIza|ya29\.|GOCSPX-|pypi-AgE|AGE-SECRET-KEY-1|ATATT3|LS0tLS1CRUdJTi)[\w-]{20,}=*",
            r"(?:npm|hf)_[A-Za-z0-9]{30,}",
            r"SG\.[\w-]{16,80}\.[\w-]{16,}",
            r"(?<!-)eyJ[\w-]{6,}\.[\w-]{6,}\.[\w.-]*",
            r"[0-9a-f]{32}-us\d\d?\b",
        )
    ),
)
# Prefixes that an ordinary name could have too, so what follows must also look random.
SHORT_PREFIX = (
    r"\b(?:(?:sk|key|pat|PMAK|NRAK|sq0atp|sq0csp|xkeysib|pplx|xai|tvly|pul|nvapi|fo1|rnd)[-_]"
    r"|(?:do[opr]_v1|dckr_pat|shp(?:at|ca|pa|ss)|sgp|gsk|r8|aio|jina|glc|glsa|lin_api|sntry[su]|figd|ntn"
    r"|secret|rubygems|pscale_\w+?|sbp|sb_secret|lsv2|nfp|dapi|bkua|tfp|sq[apu]|rdme|CLOJARS|pnu|re)_"
    r"|(?:hv[sbr]|dp\.(?:pt|st|ct|sa|scim|audit)|sl|dt0c01|\w{14}\.atlasv1)\.|dapi|EAA|AKCp|cmVmdGtu)"
    r"[\w.-]{20}"
)

# Each rule has words, one of which the lowered text must hold (far cheaper than the pattern), and a pattern
# whose group `secret` is masked.
_ARGUMENT = r"""(?P<quote>['"])?(?P<secret>(?(quote)[^'"\n$][^'"\n]*|[^\s'"$<-][^\s'"]*))"""
IN_CONTEXT = (
    (("://",), r"://[^\s/:@'\"]{0,100}:(?!\$?\{|\$[A-Z_]+@|%s@|<)(?P<secret>[^\s/]{1,200})@"),
    (("://",), r"://\w{1,100}:(?P<secret>(?=[A-Za-z0-9+])(?!\d+/)[\w+/=-]{8,200})@"),
    (
        ("@",),  # `user:password@host`, but not a mail link, a package's version or an image's digest.
        r":(?<=\w:)(?<!mailto:)(?<!npm:)(?P<secret>[^\s:@/'\"${%]{3,100}(?=@(?:tcp|unix)\()"
        r"|(?=[^\s@]{0,100}\d)(?=\d{0,9}[A-Za-z])[^\s:@/'\"]{6,100})"
        r"@(?!sha\d|npm|\d+\.\d+\.\d+(?!\.))\w",
    ),
    (
        (" -u ", " --user", " --creds", " --auth"),
        r" (?:-u |--(?:user|creds|auth)[ =])['\"]?[\w.@-]{1,100}:"
        r"(?P<secret>(?=\S{0,100}\d)(?=\d{0,9}[A-Za-z])[^\s'\"]{6,})",
    ),
    (("curl",), r"\bcurl\b[^\n]{0,500}?\s-u ['\"]?(?P<secret>[\w-]{16,}):(?![^\s'\"])"),
    (("ldap",), rf"\bldap[a-z]+ [^\n|;&]{{0,300}}?-w {_ARGUMENT}"),
    # Hints see each character outside ASCII as `?`.
    (("??",), r"(?:パスワード|密码|密碼|비밀번호|[Пп]ароль) ?[:：=] ?(?P<secret>(?!\[masked)[!-~]{4,})"),
    (("://",), r"://(?P<secret>(?=[a-zA-Z]*\d)\w{20,200}):?@"),
    (
        ("/services/", "webhook"),
        r"(?:slack\.com/services|discord(?:app)?\.com/api/webhooks|office\.com/webhook\w*)"
        r"/(?P<secret>[\w/@-]{20,})",
    ),
    ((":aa",), r"\d{8}:(?P<secret>AA[\w-]{30,})"),
    (("code=", "appid="), r"[?&](?:code|appid)=(?P<secret>(?=[a-zA-Z_%./-]*\d)[\w%./=-]{16,})"),
    (("bearer ",), r"(?i)\bbearer (?P<secret>(?=[a-z._-]{0,30}[0-9~+=])[\w.~+/=-]{8,}|[a-z]{20,})"),
    (
        ("authorization",),
        r"(?i)authorization\\?['\"]?\]?\s?[:=,]\s?b?\\?['\"]?(?:basic|bearer|token|digest|negotiate|apikey) "
        r"(?!authentication|authorization|credentials)(?P<secret>[\w.~+/=-]{8,})",
    ),
    (
        ("cookie",),
        r"(?i)cookie(?:: |\\?['\"]\]?\s?[:=,]\s?b?\\?['\"]|: ['\"]| ['\"]?)"
        r"(?P<secret>[\w.-]{1,80}=(?![$>={%]|\\?['\"])[^\r\n'\"\\]+)",
    ),
    (
        ("curl", "wget", "http "),
        r"\b(?:curl|wget|http)\b(?:[^\n]|\\\n){0,500}?\s"
        r"(?:-[a-zA-Z]{0,4}[uUa] ?|--(?:proxy-user|user|auth)[ =])"
        r"['\"]?[^\s:'\"]{0,100}:(?![$/])(?P<secret>[^\s'\"]+)",
    ),
    (("curl",), r"\bcurl\b[^\n]{0,500}?\s-b ['\"]?(?P<secret>[\w.-]{1,80}=[^\n'\" ]+(?:(?<=;) [^\n'\" ]+)*)"),
    (("mysql", "mariadb"), rf"\b(?:mysql|mariadb)\w*(?: [^\n|;&]{{0,300}}?)? -p{_ARGUMENT}"),
    (
        ("sshpass", " login ", "mongo"),
        rf"\b(?:sshpass|(?:docker|podman|helm registry|az|oc|cf) login"
        r"|mongo(?:sh|dump|restore|export|import)?)"
        rf"(?: [^\n|;&]{{0,300}}?)? -p ?(?!\d+:\d){_ARGUMENT}",
    ),
    (("machine ",), r"\bmachine \S+\s+login \S+\s+password (?P<secret>\S+)"),
    (("redis-cli",), rf"\bredis-cli(?: [^\n|;&]{{0,300}}?)? -a {_ARGUMENT}"),
    (("sqlcmd",), rf"\bsqlcmd(?: [^\n|;&]{{0,300}}?)? -P ?{_ARGUMENT}"),
    (("identified ",), r"(?i)\bidentified (?:with \w+ )?by ['\"](?P<secret>[^'\"\n%{$][^'\"\n]*)"),
    (
        ("auth", "credential"),
        r"(?:\bauth ?= ?|(?:Auth|Credentials?) ?)\(['\"][^'\"\n]{1,100}['\"], ?"
        r"['\"](?P<secret>[^'\"\n]{3,200})",
    ),
)

KEY_BEGIN = r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----"
KEY_END = r"-----END [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----"

# Every name of a credential holds one of these.
NAME_STEMS = (
    "pass",
    "pw",
    "secret",
    "token",
    "cred",
    "key",
    "auth",
    "sig",
    "sess",
    "sid",
    "salt",
    "_pat",
    "jwt",
)

# The words of a name, by what they say of its value.
PASSWORD_ENDINGS = ("password", "passwd", "passphrase", "secret", "storepass", "keypass")
SHORT_PASSWORD_WORDS = _words("pass pwd pw")
TOKEN_ENDINGS = ("token", "credential", "credentials", "apikey", "secretkey", "accesskey", "privatekey")
SECRET_KEY_KINDS = _words("api access private account signing encryption auth master license secret app")
HINT_WORDS = _words(
    "key keys auth authorization pat sig signature salt session sessionid jsessionid phpsessid sid creds "
    "secrets tokens passwords jwt"
)
PUBLIC_KEY_KINDS = _words("public pub cache primary foreign sort partition idempotency object row lookup")
# After the credential's word: those that only say which one it is, and those that make it something else.
VARIANT_WORDS = _words(
    "prod production dev development staging stage test live local old new current default base value plain "
    "confirm confirmation key str string b64"
)
OTHER_THING_WORDS = _words(
    "url uri path file dir name type length len field id ids count size expiry expires ttl timeout endpoint "
    "error exception header param class label method algorithm regex pattern sock at"
)

# What code and messages put after a credential's name.
NOT_VALUES = _words(
    "none null nil undefined true false str string bytes int bool boolean number any unknown object required "
    "missing invalid expected optional empty value val data text raw input arg args await new function async "
    "yield lambda not typeof void self this from is was and or the to for with option flag argument ok "
    "failed passed error incorrect wrong expired unset redacted hidden yes no passphrase passwd pwd"
)
# Defaults of local services. They are no secret, and masking them everywhere would hide ordinary words.
WELL_KNOWN_VALUES = _words(
    "password secret postgres postgresql mysql mariadb redis admin example changeme testing default "
    "development production localhost"
)
