"""Playing a file's duel on several workers, with the result and the side effects of one worker.

A program's process plays one chunk at a time, so each further worker gets a replica of it. Chunks
are played in rounds, and the first process takes the earliest chunk of each. If a replica fails in
any way, the first process plays on alone from that chunk, and so any error is its own.
"""

import contextlib
import itertools
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait

from war_env.support.threads import Heartbeat, map_on_threads, never_cancel
from war_experiments.duels.chunks import Chunk, Played
from war_experiments.duels.lineup import Lineup, loaded

# A replica that takes longer to load joins a later round.
_SECONDS_TO_WAIT = 0.3


def play_with_replicas(
    play_chunk: Callable[[Lineup, Chunk, Heartbeat], Played],
    lineup: Lineup,
    chunks: Iterable[Chunk],
    workers: int,
) -> Generator[Played, None, None]:
    """Yield what each chunk gave, in order."""

    def play(turn: tuple[Lineup, Chunk], heartbeat: Heartbeat) -> Played | None:
        try:
            return play_chunk(*turn, heartbeat)
        except Exception:
            if turn[0] is lineup:
                raise
            return None

    chunks = iter(chunks)
    waiting = list(itertools.islice(chunks, workers))
    count = min(len(waiting) - 1, lineup.most_replicas()) if len(waiting) > 1 else 0
    with _replicas(lineup, count) as ready:
        keeps_replicas = count > 0
        while waiting and keeps_replicas:
            turns = list(zip([lineup, *ready()], waiting, strict=False))
            with contextlib.closing(map_on_threads(play, turns, len(turns))) as results:
                for played in results:
                    if played:
                        waiting = [*waiting[1:], *itertools.islice(chunks, 1)]
                        yield played
                    keeps_replicas = played is not None and lineup.most_replicas() > 0
                    if not keeps_replicas:
                        break
    for chunk in itertools.chain(waiting, chunks):
        yield play_chunk(lineup, chunk, never_cancel)


@contextlib.contextmanager
def _replicas(lineup: Lineup, count: int) -> Iterator[Callable[[], list[Lineup]]]:
    """Load replicas in the background. Yield a function that lists those that are ready."""
    with ThreadPoolExecutor(max(count, 1)) as pool, contextlib.ExitStack() as processes:
        replicas = [processes.enter_context(lineup.replica()) for _ in range(count)]
        loads = {pool.submit(loaded, replica.agents): replica for replica in replicas}
        wait(loads, _SECONDS_TO_WAIT)
        yield lambda: [loads[load] for load in loads if load.done() and not load.exception()]
