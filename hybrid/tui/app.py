"""The app: what each key of the main screen does."""

import dataclasses

from textual.screen import ModalScreen

from hybrid.results import FoundBy
from hybrid.settings import MODES
from hybrid.tui.help import TextScreen, keys_text
from hybrid.tui.keys import KEYS
from hybrid.tui.search_app import SearchApp
from hybrid.tui.themes import THEMES, palette_of


class HybridApp(SearchApp):
    BINDINGS = KEYS

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action == "quit" or not isinstance(self.screen, ModalScreen)

    def action_move(self, step: int) -> None:
        hits = self.view.active
        if self.results is None:
            self._guide.overview.move(step)
        elif hits.hits:
            self._choose(hits.hits[min(max((hits.selected or 0) + step, 0), len(hits.hits) - 1)])

    def action_page(self, step: int) -> None:
        self.action_move(step * (self.view.active.page_rows if self.results else self._body.size.height // 2))

    def action_retrace(self, step: int) -> None:
        self._guide.retrace(step)

    def action_scroll_passage(self, lines: int) -> None:
        self._user_moved = True
        self._preview.scroll_passage(lines)

    def action_step_in(self, step: int) -> None:
        if self.view is self._sides:
            self._sides.activate(column := self._sides.next_filled(step))
            if column.hits:
                self._choose(column.hits[column.selected or 0])
        elif self.request.inside:
            self._leave_document()
        elif self.selected and not self.request.only:
            self._user_moved = False
            self._ask(self.request._replace(inside=self.selected))

    def action_sides(self) -> None:
        self._ask(self.request._replace(compare=not self.request.compare, mode="hybrid", only=None))

    def action_mode(self) -> None:
        self._user_moved = False
        self._ask(
            self.request._replace(
                mode=MODES[(MODES.index(self.request.mode) + 1) % len(MODES)], compare=False, only=None
            )
        )

    def action_all_words(self) -> None:
        self._user_moved = False
        settings = dataclasses.replace(self.request.settings, all_words=not self.request.settings.all_words)
        self._ask(self.request._replace(settings=settings))

    def action_take_offer(self) -> None:
        results, settings = self.results if self._answered == self.request else None, self.request.settings
        self._user_moved = False
        if results and results.dead_ends and not results.hits:
            self._query_bar.replace_query(results.dead_ends[0].query)
        elif results and (results.corrections or not settings.typos):
            self._declined = [each.typed for each in results.corrections]
            self._ask(self.request._replace(settings=dataclasses.replace(settings, typos=not settings.typos)))

    def action_only(self) -> None:
        self._user_moved = False
        only: FoundBy | None = None if self.request.only == "meaning" else "meaning" if self.request.only else "words"
        self._ask(self.request._replace(compare=bool(only), mode="hybrid", inside=None, only=only))

    def action_why(self) -> None:
        if (typed := self.typed).strip():
            self._inspector.ask_why(self.request._replace(query=typed), self.selected)

    def action_grade(self) -> None:
        if self.results and self.selected and self.results.query == self.typed:
            self._user_moved = True
            self._feedback.grade(self.results, self.selected)

    def action_winner(self) -> None:
        typed, results = self.typed, self.results  # in a burst of keys, the search is behind
        if typed.strip():
            self._inspector.ask_winner(results.settled if results and results.query == typed else typed, self.selected)

    def action_misses(self) -> None:
        self._inspector.show_misses(self.request)

    def action_undo(self) -> None:
        self._inspector.undo(self.request)

    def action_trace(self) -> None:
        if self.results:
            self._inspector.show_trace(self.results)

    def action_knobs(self) -> None:
        self._main.before = {hit.key: hit.rank for hit in self.results.hits} if self.results else None
        self._inspector.show_knobs(self.request)

    def action_shade(self) -> None:
        self._shades = not self._shades
        self._show_selected()

    def action_rerank(self) -> None:
        self._user_moved = False
        self._ask(self.request._replace(rerank=not self.request.rerank))

    def action_pause(self) -> None:
        self._engine.pause_embedding(not self.activity.paused)

    def action_switch_theme(self) -> None:
        self.theme = THEMES["light" if self.current_theme.dark else "dark"].name
        self.redraw()
        self._preview.redraw()

    def action_help(self) -> None:
        self.push_screen(TextScreen("Keys", keys_text(KEYS, palette_of(self))))

    async def action_back(self) -> None:
        if self.request.compare:
            self.action_sides()
        elif self.request.inside:
            self._leave_document()
        elif self._guide.trail.is_on_jump(self.typed):
            self._guide.retrace(-1)
        else:
            self._guide.note()
            self._query_bar.input.clear()

    def _leave_document(self) -> None:
        self._returning_to = self.request.inside
        self._ask(self.request._replace(inside=None))
