"""How people correct an agent. Each pattern is tried on folded text, at the start of a clause."""

from typing import NamedTuple


class Language(NamedTuple):
    lead_ins: list[str]  # May come before any of the others.
    refusals: list[str]
    redirections: list[str]  # A refusal with more to it needs one of these, anywhere after it.
    blame: list[str]
    reproaches: list[str]  # Blame, even as a question.
    contentment: list[str]  # Anywhere near a refusal, these make it a polite one.
    suppositions: list[str]  # From a clause with one of these on, nothing is asserted.
    stories: list[str]  # After a clause with one of these, "it" is the speaker's own doing.
    excuses: list[str]  # In a sentence with one of these, the fault is not the agent's.
    steering: list[str]  # Anywhere in a clause, just after the agent was stopped, these correct it.


_IT = (
    r"(?:that|this|it|these|those|(?:that|this|the last|the) (?:answer|fix|change|edit|approach)"
    r"|that \w+|your \w+(?: \w+)?|(?:what|the \w+(?: \w+)?) you (?:just )?\w+)"
)
_IS = r"(?:'?s|'re| is| are| was| were| looks| seems)"
_VERY = (
    r"(?: (?:just|still|all|also|so|completely|totally|plain|simply|actually|clearly|dead"
    r"|definitely|entirely|exactly|really))*"
)
_RIGHT = (
    r"(?:quite |really |exactly |at all )?(?:(?:right|correct|true|accurate|it)"
    r"(?:$| (?:at all|either|though|because|since|and|but|you|i|try|please)\b)"
    r"|the (?:right|correct|one(?! \w+ing)|way|\w+ i (?:meant|\w+ed))\b"
    r"|(?:what|how|where) (?:i|we|you)\b(?! think)|how (?:\w+ ){1,3}works?|what (?:\w+ ){1,2}says)"
)
_YOU = r"(?:you|u)(?:'ve| have| just| still| completely| totally| clearly| keep)*"
_THING = (
    r"(?:file|one|answer|approach|branch|function|folder|directory|way|place|repo|table|test"
    r"|method|command|direction|fix|thing|line|version|module|class|path|endpoint|database"
    r"|variable|import|port|package|library|column|field|type|name|flag|order|format|url)"
)
_DO = (
    r"(?:use|put|keep|make|move|do|don'?t|try|start|stop|wait|undo|revert|redo|restore|look|read"
    r"|check|run|fix|change|remove|delete|add|call|rename|write|return|set|switch|go back"
    r"|roll back)"
)
ENGLISH = Language(
    lead_ins=[
        r"(?:no+|nope|hm+|ugh|um+|uh|oh|ok|okay|wait|sorry|but|and|well|actually|dude|hey|stop"
        r"|again|also|i think|i'm afraid)\b"
    ],
    refusals=[
        r"(?:no+|nope|nah)(?: no+)*$",
        r"(?:no+|nope) (?:i|you|we|that'?s?|it'?s?|this|the|don'?t|do|not|wait|stop|please)"
        r"(?![\w-])",
        rf"(?:no+|nope|nah) (?:let'?s\b|{_DO} (?:it|th(?:e|is|at|ese|ose)|your?|all)\b)",
        r"no use (?!\w+ing\b|in\b|for\b)",
    ],
    redirections=[
        rf"^(?:no+ |nope |nah )?(?:please |just |let'?s )?(?:{_DO}"
        r"|not (?:th\w+|here|like|in|on|from|with)|you|your"
        r"|(?:the|that|this|those|these) (?!is|was|will|won|would|works|covers)\w+ \w+"
        r"|(?:it|that)(?:'s| is) (?:the|in|on|under|called|\d+)"
        r"|i (?:\w+ly )?(?:mean|meant|said|asked|want|wanted|need|told))\b",
        r"\b(?:should|must|has to|supposed to|instead|other|still|same|again|wrong|on purpose)\b",
    ],
    blame=[
        rf"(?:{_IT}{_IS}|you(?:'?re| are| were)){_VERY} (?:wrong|incorrect|mistaken|backwards)\b"
        r"(?! to\b)",
        rf"{_IT}{_IS}{_VERY} (?:the wrong|a mistake|false$|the opposite of what)",
        rf"(?:{_IT}{_IS} )?still (?:broken|failing|not (?:working|fixed))$",
        r"(?:it|that) still (?:fails|crashes|doesn'?t work)$",
        r"(?!i |we |my |.*\bif )(?:\w+ ){1,4}(?:is not|isn'?t|(?:doesn'?t|does not) (?:look|sound))"
        r" (?:\w+ly )?(?:correct|right)$",
        rf"{_IT}{_IS} not the \w+ i (?:was|am|meant|want|wanted|asked)\b",
        r"none of (?:that|this) is (?:true|right)",
        rf"(?:{_IT}|you){_IS}{_VERY}(?: not|n'?t) {_RIGHT}",
        rf"{_IT} (?:(?:doesn'?t|does not) (?:look|seem|sound)|can'?t be) (?:right|correct)",
        r"i don'?t think (?:that|this)(?:'s| is) (?:right|correct|what i)",
        rf"(?:still )?not (?!true|it$){_RIGHT}",
        rf"not (?:quite|exactly|like (?:that|this)|th(?:at|is) {_THING}|true|even close)$",
        rf"(?:still |all |totally |completely )?(?:wrong|incorrect)(?: {_THING})?(?: again)?$",
        r"wrong (?:i|you|it|that|use|try|the)\b|bad (?:answer|fix|call)$",
        rf"{_YOU} (?:misunderst|misread|misinterpret|broke|ignor|forgot|missed|messed|screwed"
        r"|hallucinat|left out)\w*\b(?! no| (?:\w+ )?down| a (?:great|good|fun)|.* as i asked)",
        rf"(?:{_IT}|{_YOU}) made (?:it|things) (?:\w+ )?worse|{_IT}{_IS} a hallucination",
        rf"{_YOU} (?:made a mistake|made that up|did (?:it|that|this) wrong)",
        rf"{_YOU} (?:got|have) (?:\w+ ){{1,3}}(?:wrong|backwards)",
        r"you(?:'re|'ve| are| have)? (?!can|may|might|should|could|never)"
        r"\w+(?: \w+){0,2} the wrong",
        r"you(?:'re| are) doing (?:it|this|that) wrong|you should(?:n'?t| not)? have (?!receiv)"
        r"(?:\w+ed|run|read|left|kept|done|told|written|made|put)\b",
        r"you (?:were(?:n'?t| not)? supposed to|(?:didn'?t|did not) (?:follow|listen|do what))",
        r"i (?:didn'?t|did not|never) (?:ask|asked|tell|told|say|said|want|wanted) "
        r"(?:you to|for|that|\w+ anything)\b",
        r"i (?:already |just |explicitly |specifically )?(?:told you|asked you|said) "
        r"(?:not|never|don'?t|to not|no)\b",
        r"i (?:already|just|explicitly|specifically) (?:told you|said (?:to|that|so|use))\b",
        r"(?:please |let'?s |can you )?(?:undo|revert|roll back) "
        r"(?:that$|what you|your|(?:th[eo]se|the last|that) (?:change|edit))",
        r"i(?:'ve| have)? (?:just )?(?:reverted|undid|undone) (?:your|what you)",
        r"(?:sorry )?(?:my point is|(?:what )?i meant?(?: was| is)?$)",
        r"(?:stop doing that|don'?t do that(?: again)?|never do that again)$",
        r"(?:that|your \w+) (?:still )?(?:didn'?t|did not|doesn'?t|does not) "
        r"(?:work|fix|help|compile|build|run|match)\b",
    ],
    reproaches=[
        r"who (?:told|asked) you to\b|didn'?t i (?:tell you|say)\b|what are you doing$",
        r"why (?:don'?t|didn'?t|did not) you just\b|(?:did|have) you ma[dk]e (?:it|that|this) up",
    ],
    contentment=[
        r"\b(?:thanks|thank you|thx|no need|no worries|no problem|never ?mind|nothing"
        r"|go (?:ahead|for it)|carry on|keep going|not (?:now|right now|today|needed|necessary)"
        r"|yet|oh no|you (?:can|may)"
        r"|(?:'s|is|are|'re|'m|all|looks?|sounds?) (?:all )?(?:fine|ok|okay|good|great|perfect)"
        r"|that'?s (?:all|it|enough)|that(?: is|'ll be) all|you(?:'re| are| were) right"
        r"|my (?:bad|mistake|fault)|i was wrong|i (?:don'?t|do not) (?:mind|know|think so)"
        r"|i haven'?t|we(?:'re| are) done|don'?t (?:worry|bother)|no (?:rush|hurry))\b|^no\. ?\d",
    ],
    suppositions=[r"^(?:\w+ )?(?:if|unless|when|whenever|whether|in case|suppose)\b"],
    stories=[
        r"^(?:i|we)(?:'ve)? (?:\w+ly |just )?(?!ask|check|test|look|want|expect|need)"
        r"(?:\w+ed|wrote|thought|made|set|put|sent|gave|built)\b(?! (?:it|that|your)\b(?! was))"
    ],
    excuses=[
        r"\b(?:w?h?oops|my (?:bad|mistake|fault)|i meant to|(?:right|correct),(?: or)? wrong"
        r"|correct, incorrect)\b"
    ],
    steering=[
        r"^(?:\w+ ){0,2}(?:don'?t|do not|let'?s not|no need|never(?! mind))\b(?! know| see| have)",
        r"^(?:not|stop|wait|hang on|hold on|actually|too \w+$|prefer|why not|can'?t we)\b",
        r"\b(?:instead|rather|avoid|revert|undo|separate|simple(?:r|st)|(?:any )?other way)\b",
        r"(?<!the )\bfirst(?:$| (?:please|maybe|otherwise|and|then)\b)|^before (?:we|you)\b",
        r"\b(?:we|you|it) (?:\w+ )?should\b|^should be\b",
        r"\bi(?:'d| would)? (?:\w+ly )?(?:want|prefer)",
        r"^(?:(?:let'?s|can we|can you|could we|please) )?(?:\w+ )?(?:just|use|drop|remove)\b",
    ],
)

_QUITE = r"(?:(?:совсем|совершенно|абсолютно|вообще|опять|снова|все|еще|равно|же|тоже) )*"
RUSSIAN = Language(
    lead_ins=[r"(?:нет|не-а|ну|да|но|а|стоп|блин|эй|слушай|погоди|по-моему)\b"],
    refusals=[r"(?:нет|неа|не-а|не)(?:[ -](?:нет|же))*$", r"нет (?:я|ты|это|не|надо|нужно)\b"],
    redirections=[
        r"\b(?:ты|долж\w+|сначала|друг\w+|вместо|а не|опять|снова|(?<!не )(?:надо|нуж(?:ен|н.))"
        r"|\w{2,}(?:ай|яй|уй)(?:те)?|(?:верни|убери|удали|возьми|оставь|исправь|поставь)(?:те)?)\b"
    ],
    blame=[
        rf"(?:так |тут |здесь |ответ )?{_QUITE}(?:не ?верн|не ?правильн)"
        r"(?:о(?: (?:сделал|понял|написал)\w*)?|ый(?: ответ| файл| подход)?)$",
        rf"(?:это|так) {_QUITE}(?:не ?верн|не ?правильн|неправда|ошибка$|не (?:то|тот|та)\b)",
        rf"(?:это )?{_QUITE}не (?:совсем )?(?:то|так|туда|(?:тот|та|ту|те) \w+|то что .*)$",
        rf"(?:ты|вы) {_QUITE}(?:не ?прав[аы]?\b|ошиб|(?:пере|на)путал|сломал|забыл|проигнорировал)",
        r"(?:ты|вы) пропустил",
        r"(?:ты|вы) (?:\w+ ){0,3}(?:не ?правильно|не ?верно|не (?:так|то|тот|ту|те|туда|там))\b",
        r"(?:ты|вы) (?:меня )?не понял|ошибаешься|ошибаетесь|так не пойдет|не надо было",
        r"я (?:же |ведь )?(?:этого |тебя |такого )?не (?:это |об этом |так )?просил",
        r"я (?:же|ведь) (?:тебе |тебя )?(?:просил|говорил|сказал)|я (?:просил|имел)а? .*\bне\b",
        r"я не это имел|(?:верни|откати)(?:те)? (?:все )?(?:как было|обратно|это$)",
        r"(?:твой|твое|твоя|ваш\w?) \w+ (?:не ?верн|не ?правильн|не работает)",
        r"(?:это )?не (?:сработало|помогло)|у (?:тебя|вас) ошибка|переделай(?:те)?$",
        r"(?:стало|(?:ты|вы) сделал\w*) (?:только |еще )?хуже|(?:ты|вы) (?:это )?выдумал",
    ],
    reproaches=[r"кто (?:тебя|вас) просил"],
    contentment=[
        r"\b(?:спасибо|благодарю|не (?:надо|нужно|стоит)\W*$|пока (?:не|что)|ничего|продолжай"
        r"|(?:все|это|так) (?:хорошо|нормально|отлично|верно|правильно|в порядке|ок)|это все"
        r"|ты прав|вы правы|я ошиб|не знаю|не против|на сегодня|не срочно|о нет)"
    ],
    suppositions=[r"^(?:\w+ )?(?:если|когда|вдруг)\b|\bли\b"],
    stories=[r"^(?:я|мы) (?:уже )?(?!пр(?:ос|овер)|сказ|говор|име)\w+л[аи]?\b"],
    excuses=[r"\b(?:ой|упс|моя (?:ошибка|вина)|я (?:ошиб|перепутал))"],
    steering=[r"^(?:не \w+(?:ай|яй|уй|и)(?:те)?|не надо|стоп|подожди)\b|\b(?:вместо|сначала)\b"],
)

CHINESE = Language(
    lead_ins=["不是?(?= )|不[对對]|[哎唉嗯呃啊喂]|等等|但是?|可是|我觉得|好像"],
    refusals=["不+$|不是的?$|不行$"],
    redirections=["应该|應該|必须|另一|我(?:说|說|要)的|^(?:请|請)?[你您先用改放换換把撤重别別]"],
    blame=[
        "(?:[这這那](?:个|個|样|樣|里|裡|么)?(?:[做写改]|答案|结果)?|你[说說做写寫改]?[的得](?:..)?)?"
        "(?:完全|根本|还是|還是|也|都|又|全|是)*"
        "(?:不太?[对對](?![称稱齐齊外应應等])|不正[确確]的?$|[错錯]了|[错錯][误誤]?的|错$|有误$)",
        "完全[错錯][误誤]$|越改越|[你您]又?[弄改搞][坏壞]了",
        "[你您]?(?:又|完全|全都?)?(?:[搞弄做改写寫说說看删找用算记]|理解)(?:[错錯反]了|[错錯].{1,6}了$)",
        "[你您]又?(?:[错錯]了|误解|誤解|误会|理解有误|忘了|漏了|没有?(?:按|理解|听懂)|不应?该(?!有))",
        "[你您]又?把.{1,12}[错錯坏壞反]了",
        "[这這那]?(?:根本|并)?不是(?:[这這那][样樣个個么麼]|我(?:想?要|[说說]|让你|的意思))",
        "我(?:可|并)?(?:没有?|沒有?)(?:让|讓|叫|要求)你|我不是[这這那]个意思|我(?:说|要)的不是",
        "我(?:都|已经)?(?:说过|說過|说了)(?:不要|别)|(?:方向|答案|思路)(?:不[对對]|[错錯]了)",
    ],
    reproaches=["[谁誰][让讓叫]你|我不是(?:说|让你|告诉)"],
    contentment=[
        "[谢謝]|不用了|不需要了|[没沒](?:事|关系|问题)|[挺很]好|就[这這]样|可以了|你是对的|继续"
    ],
    suppositions=[
        "如果|假如|要是|万一|是否|是不是|(?<!不)[对對]不[对對]|的话|[吗嗎]$|[时時]候?$|[没沒]关系",
    ],
    stories=["^我们?(?:刚才?|已经)?(?:试|試|以为|写|重启)"],
    excuses=["(?:抱歉|不好意思|[对對]不起).?(?:[搞弄发發说說]|是我)|我的[错錯]"],
    steering=["^(?:请|請)?(?:不要|别|別|先|等等|停)|改[用成]|而不是"],
)

JAPANESE = Language(
    lead_ins=["いやいや|いや|いいえ|あの|えっと|うーん|でも|だから|ちょっと|全然|全く|まだ|また"],
    refusals=[
        "(?:いいえ|いや|ううん)+$|いえ$",
        "(?:それ(?:じゃ|では|は))?(?:だめ|ダメ|駄目)(?:です|だ)?よ?$",
    ],
    redirections=["(?:て|ないで|ください)ね?$|(?:じゃ|では)(?:な[いく]|ありません)|別の|べき|先に"],
    blame=[
        "(?:(?:それ|これ|そこ|(?:その|あなたの).{1,8}?|答え|回答|ファイル|やり方)[はがもを]?)?"
        "(?:全然|全く|完全に|少し|ちょっと)?"
        "(?:(?:違|ちが)(?:う|います)|(?:間違|まちが)(?:[っえ]て(?:い?る|い?ます)|い(?:です|だ)?)"
        "|正しく(?:ない|ありません)|誤りです)(?:違う|です|んです|と思う|と思います|ってば?)?[よねぞ]?$",
        "(?:前より|もっと|余計に?)悪くな(?:った|りました)|直ってい?(?:ない|ません)よ?$",
        "(?:そう|それ|そっち|そこ|そういう(?:こと|意味)|そのファイル)(?:じゃ|では)(?:な[いく]|ありません)",
        ".{0,20}(?:頼んで|言って|お願いして|指示して)い?(?:ない|ません)(?:よ|です)?$",
        ".{0,20}(?:頼んだ|言った|お願いした|求めていた?る?|意図した)(?:の|こと|もの)"
        "(?:(?:は.{0,15})?(?:じゃ|では)(?:な|あり)|とは?違)",
        "(?:あなたは)?(?:勘違い|誤解)して(?:い?る|い?ます)|違うファイルを.{1,6}て(?:い?る|い?ます)",
    ],
    reproaches=[".{0,20}(?:と|って)言(?:った|いました)(?:でしょ|よね|はず|じゃない)"],
    contentment=[
        "大丈夫|結構|ありがと|問題(?:ない|ありません)|以上です|(?:いい|良い|ok)です|そのまま|続けて"
        "|助か|不要です|必要(?:ない|ありません)|どういたしまして|気にしない"
    ],
    suppositions=["もし|場合|かどうか|たら$|なら$|れば$"],
    stories=["^(?:私|僕|自分)[がはで]"],
    excuses=["ごめん|私の(?:ミス|勘違い|間違い)"],
    steering=["ないで|やめて|待って|先に|代わりに|ではなく|じゃなく"],
)

LANGUAGES = (ENGLISH, RUSSIAN, CHINESE, JAPANESE)
