"""Call something flaky again, waiting twice as long after each failure."""

import random
import time


def with_backoff(call, attempts=5, first_delay=0.5):
    for attempt in range(attempts - 1):
        try:
            return call()
        except ConnectionError:
            time.sleep(first_delay * 2**attempt * random.uniform(0.5, 1.5))
    return call()
