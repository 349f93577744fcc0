"""Words that say little about which bug is meant, and words that mean the same in a bug report."""

from __future__ import annotations

from inquest.system.words import terms

# Any bug could be told in these. The stored lessons can't show that: a word that they lack looks rare.
_EMPTY = """
bug error fail fix issue problem broken wrong correct properly proper work give given show shown happen occur
cause make made use used using try need want expect unexpected instead not no never always sometimes still now
since only even though although without same other another more any every each longer like seem come came go
goes went gone back out up down over under off again already anyway anymore ever else anything something
nothing everything anyone everyone someone nobody thing way say said tell told see seen look keep kept take
took put let end become became rather actually really quite apparently whether whose who both either such
several many much most few lot various certain specific situation circumstance behavior behaviour regression
introduce report improve improvement better good bad weird odd strange able unable possible must whenever
during within inside through across between against until once here itself own part please ensure prevent
avoid allow handle support result case today yesterday currently suddenly randomly notice complain
traceback recent py js ts src lib
エラー バグ 失敗 問題 場合 発生 表示 修正 不具合
错误 报错 失败 问题 时候 出现 显示 修复 没有 无法 不能 导致 以后 之后 一直 不对 结果 什么
"""

# These tell a little: most programs and many bugs have them.
_COMMON = """
crash raise return call run one two three first last new old value function method code test assert assertion
line file type object data input output argument option set add change user app python exit main index
missing empty remove start stop open close create read write find found get pass turn place time number name
text string list item message default version update upgrade multiple different small large long short
before above below next later early right left top bottom invalid valid undefined null true false ignore
contain include accept check apply stay leave exist present available page screen button click program
ユーザー 画面 用户 系统 页面
"""

# Ideographs that are grammar. A pair with one of them mostly straddles two words.
PARTICLES = frozenset("的了是在和与就都也还把被从到后时一不没有个这那我他们会能很又里上来得着为对么之以後時")

# The first word of each line stands for the others.
_SAME = """
error exception err
fail failure
raise throw threw thrown
crash die died dying segfault panic blow
wrong incorrect wrongly erroneous bogus mistake
broken break broke
hang hung freeze froze frozen stuck stall deadlock infinite forever endless unresponsive
empty blank
missing absent omit
remove removal delete drop discard strip erase
lose lost losing loss vanish disappear
duplicate twice double repeat
slow sluggish performance delay latency lag
fast quick rapid
corrupt garble garbage mangle mojibake
truncate cut chop
ignore skip
reject refuse deny
concurrent simultaneous parallel
memory ram oom
folder directory dir
argument arg param parameter kwarg
config configuration configure
integer int
number numeric numeral digit
string str
dictionary dict
boolean bool
attribute attr
property prop
character char
whitespace space
null none nil
login signin logon
logout signout
authentication auth
password passwd
database db
postgres postgresql pg
environment env
regex regexp
color colour
parenthesis paren parentheses
large big huge bigger larger
small tiny smaller
image picture photo img
email mail
cart basket
cursor caret
dialog modal popup
cancel cancelled abort
render draw drawn drew redraw paint
position coordinate coord
initialize init
synchronize sync
asynchronous async
repository repo
dependency dep
application app
document doc
maximum max
minimum min
message msg
timezone tz
certificate cert
vulnerability vuln cve
macos mac osx macosx
javascript js
typescript ts
kubernetes k8s
parse parser
serialize serializer
validate validator
compile compiler compilation
install installation
format formatter
recursion recursive
index indices
child children
send sent
write wrote written
run ran
hide hidden invisible
choose chose chosen
build built
catch caught
begin began beginning
pay paid payment
customer shopper buyer
"""

SAME = {
    other: first
    for line in _SAME.strip().splitlines()
    for first, *others in [terms(line)]
    for other in others
}
EMPTY = frozenset(SAME.get(term, term) for term in terms(_EMPTY))
COMMON = frozenset(SAME.get(term, term) for term in terms(_COMMON))
