"""Tells whether a query is closer to nonsense than to anything in the collection.

Cosines are not calibrated, so the yardstick is measured: how much nearer a nonsense probe is to its own best passage
here than to the other probes. A query that does no better than that has found nothing.
"""

import contextlib
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import xxhash

from hybrid.dense.encoder import Encoder
from hybrid.dense.geometry import Vectors
from hybrid.progress import Job
from hybrid.store import disk

_PROBES = """
xkqzv | ждфыоа | wopfj sdlkgh | ывлао рпдлыв | trazzle morpunk | крамзюля бырдость | 83920 #%& | jfkdls aowiej vnmxc
qpwo | шщгрук ьтим фцуа длоп | glimborf | хлюмпарь | 7q4z9 k2x8 | lkjsd | прлоывр | fweep dran ulmo | зюбра мыкля
трон-дыр | dsajg lgfhslffj | смитьбю пчаф | plenux snevoblip theshop | бробум вяшоглы лусяжака кяглерар | jhfasssss
gddkfjga rtyuiop kfkgsaf fdhhdkjskj | эжпжфа срьщтыжлз | gomenash goozewirb plizo snugat | сюжыс тыжагык брякреть
гянуть | bvlag sdfghjkl | эньюодьж эрыд | 620321930 ^39%8&235 | 37?@^222@ | skjhjhfa sizrjf zxcv usxvecvcxp halsad |
ывапро оааа | vetethoo shopluthep | жишыр пафака | ldhfahgll | вапролдж | nufleng thaplunk foshep | шозика нозылем |
lfdlhsljag | олджэ пгцбъ жпаап йцукенгш | 75/$9$ | *?:.%;/% /462; 990^18 4984775 | kadjalggl wera khqxykm | зммэюэкмчф
смит | koodrax sofivonk risniweng femufunk vudetop | нобявям | uiop | смить жлвоаэвпр | suvigip thithunk wuvong vitet
| беглус вещыый | xegqbs yuiop fgfh | юъуж авыл | 2zq6ex 522513709 | $!6&?2*1 ,,.&:,@/: | jgjsa vbnm | рзлчяцццшф |
fitrithe tritezole snisarb shivisat bookep | дикрыый мядыму тюплым шулухас | sdfghjkl vbnm foywyj amlny | уагю |
flootoorb misheveng | рюплум хытюхюк | sgfkdasks | юйеяешчй бчцшлгпйв | .&^-@_! /5*73%76 | 95c6k 79690333 | nutckcnek
keao | щзхъ фмйхгщ нэсжжезъе ававв мурйога | gosnole | пликрака плигадака паводака гово медюнас | dasdk yuiop |
дврводыы | gefloorb tridenk zuroong shukuret tisesnux | дисус | sdfghjkl lahjjflhg | хжгщшпк орлржыэафр йьчл ыджорв
ячсмитьбю | dj8caa0 | &@;-## 5@&@&68%*/ | qwert | овпаыжжд | dogrule | фяфедюр | gkjfh | рпжрлэп | begragrurb foogrirb
| вюбрипяр лежыый зюкрюый щубофаый плабрюдуть | cvbnm hjahagsj | ыэод цпфмщьее | /&_?@(-; 3610715348 | :@_#.:
306227200 853082783 9280897 | gdlghh | нгшщ водппвоа ыэфпжалжоф | flethop blubloo | плымитис | ldkfajajak zxcvbnm
lfkfdsdgkf hfzlgphnak | жавааапо жыыыррфоол | dramot | зылягок дитищар мукру
""".replace("\n", " ").split("|")
_MEASURED = 16  # the first probes; each costs a scan
_NEAREST = 3


class Noise(NamedTuple):
    probes: Vectors
    offset: float
    scale: float

    def margin(self, query: Vectors, best_cosine: float) -> float:
        """About 0 for nonsense, and 1 for a query that equals a passage."""
        nearest = float(np.sort(self.probes @ query)[-_NEAREST:].mean())
        return (best_cosine - nearest - self.offset) / self.scale


def measure_noise(probes: Vectors, best_cosine: Callable[[Vectors], float]) -> Noise:
    best = np.array([best_cosine(probe) for probe in probes[:_MEASURED]])
    nearest = np.sort(probes[:_MEASURED] @ probes.T)[:, -_NEAREST - 1 : -1].mean(axis=1)  # the last is itself
    return Noise(probes, float((best - nearest).mean()), max(1 - float(best.mean()), 1e-6))


def probe_vectors(encoder: Encoder, model_folder: Path) -> Vectors:
    """Embedded once for each model, and kept beside it."""
    path = model_folder / f"nonsense-{xxhash.xxh3_64_hexdigest(''.join(_PROBES).encode())}"
    with contextlib.suppress(OSError, ValueError):
        return np.fromfile(path, np.float32).reshape(len(_PROBES), encoder.manifest.dimensions)
    vectors = encoder.encode([probe.strip() for probe in _PROBES], encoder.manifest.query_prompt, Job())
    with contextlib.suppress(OSError):
        disk.replace_file(path, [vectors.tobytes()])
    return vectors
