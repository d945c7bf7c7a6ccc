"""Texts for exporting a model: one set to calibrate it, and another, never seen there, to check it."""

CALIBRATION_TEXTS = [
    "how to renew a passport",
    "расписание электричек на выходные",
    "The harbour froze in the second week of January, and the ferries stopped. For nineteen days the island lived on "
    "what was in its cellars. The school stayed open, the doctor made her rounds on skis, and a man who had never "
    "baked before supplied half the village with bread. When the icebreaker finally came, nobody went down to meet "
    "it: they were all at a wedding.\n\nLater the council voted to keep a month of flour and diesel in store.",
    "Согласно пункту 4.2 договора арендатор вносит плату до десятого числа каждого месяца. За каждый день просрочки "
    "начисляется пеня в размере 0,1% от суммы долга. Если задержка превышает 60 дней, арендодатель вправе расторгнуть "
    "договор в одностороннем порядке, письменно уведомив об этом другую сторону.",
    "— Ты опять забыл ключи? — спросила она, не оборачиваясь.\n\nОн промолчал. За окном шёл мокрый снег, во дворе "
    "кто-то безуспешно заводил машину, и ему вдруг стало ясно, что никуда они этим летом не поедут.",
    "static int queue_push(struct queue *q, void *item)\n{\n\tif (q->count == q->size)\n\t\treturn -ENOSPC;\n"
    "\tq->slots[(q->head + q->count++) % q->size] = item;\n\treturn 0;\n}\n\n#define QUEUE_MAX 0x1000",
    "Options\n=======\n\n.. option:: --retries N\n\n   Try again *N* times (default: ``3``).\n\n"
    "| name | size | date |\n|---|---|---|\n| a.log | 14 kB | 2021-03-09 |\n| b.log | 2.5 MB | 2022-11-30 |",
    "We measured serum ferritin in 412 patients and 380 matched controls. Levels were lower in the treated group "
    "(p < 0.01), and the difference persisted after adjusting for age, sex and body-mass index.",
]

_REPORT = (
    "The bridge was closed after inspectors found cracks in two of its steel bearings. Engineers blame forty winters "
    "of road salt, and lorries twice as heavy as those it was built for. Repairs should take until autumn; meanwhile "
    "buses follow the river to the next crossing, which adds twenty minutes to the trip. "
)
_RECIPE = (
    "Свёклу запекают целиком, остужают и натирают на крупной тёрке. Лук и морковь обжаривают до мягкости, добавляют "
    "томаты и тушат ещё десять минут. В кипящий бульон кладут сначала картофель, потом капусту, и только в конце — "
    "заправку с ложкой уксуса, чтобы суп не потерял цвет. "
)
_CODE = "def median(values):\n    ordered = sorted(values)\n    return ordered[len(ordered) // 2]\n"

CHECK_QUERIES = ["tax", "Why is the Sky blue?", "как вернуть билет", "отпуск 2024", "segfault in malloc()"]
# Some that the documents answer, some that they only touch on, so that a reranker's scores span its range.
CHECK_QUESTIONS = ["why was the bridge closed", "bus timetable", "как варить свекольный суп", "median of a list"]
CHECK_DOCUMENTS = [_REPORT, _RECIPE, _CODE, f"# Notes\n\n{_REPORT}\n\n{_RECIPE}\n\n{_CODE}" * 2]
