"""Words that say little about which bug is meant, and words that mean the same in a bug report."""

from __future__ import annotations

from inquest.system.words import terms

_COMMON = """
bug error exception fail failure fix issue problem broken wrong incorrect correct correctly properly work
crash raise throw return result give show happen occur cause make use using call run try need want expect
instead not no never always sometimes still now since only even though although without same other another
one two first last new old more any every each case value function method code test assert assertion line
file type object data input output argument parameter option set add change allow support handle avoid
prevent ensure longer like seem come go back out up down over under doesn don isn didn won wasn aren user
app python traceback recent most exit py js ts src main index lib
エラー バグ 失敗 問題 場合 発生 表示 修正 错误 报错 失败 问题 时候 出现 显示 修复 没有 无法 不能 导致
"""

# The first word of each line stands for the others.
_SAME = """
error exception
fail failure
raise throw threw thrown
wrong incorrect incorrectly wrongly erroneous bogus
hang hung freeze froze frozen stuck stall deadlock
empty blank
missing absent omit
remove delete drop discard strip
lose lost loss vanish disappear
duplicate twice double repeat
slow sluggish slowness
folder directory dir
argument arg param parameter kwarg
config configuration setting
integer int
string str
dictionary dict
boolean bool
attribute attr
character char
whitespace space
null none nil
login signin
authentication auth authenticate
database db
environment env
regex regexp
colour color
parenthesis paren parentheses
large big huge
"""

SAME = {
    other: first
    for line in _SAME.strip().splitlines()
    for first, *others in [terms(line)]
    for other in others
}
COMMON = frozenset(SAME.get(term, term) for term in terms(_COMMON))
