"""Function words, as folded forms. They are indexed like any other; only queries and word pairs pass over them."""

_ENGLISH = """
a about am an any and are as at be been being but by can could did do does for from had has have he her him his how
i if in into is it it's its me my no not of on or our she should so such than that the their them then there these
they this those to was we were what what's when where which who whom why will with would you your
"""

_RUSSIAN = """
а без бы был была были было быть в во вы где да для до его ее ей ему если же за зачем и из или им их к как какая
какие каким каких какого какое какой каком какую ко когда кем кого кто ли меня мне мы на над не него ней ни но о об
он она они оно от по под почему при про с сколько со так то ты у чего чем что чтобы эта эти это этот я
каков какова каково каковы какими кому которая которого которое которые который которых также чему этого этой этом
является являются
"""

STOP_WORDS = frozenset((_ENGLISH + _RUSSIAN).split())
