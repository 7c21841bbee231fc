"""What a case ran on, in words: its driver, agent, model and prompt variant."""

from collections import defaultdict
from collections.abc import Iterable

from tracecli.output import wording
from tracestore.config.drivers import DRIVER_NAMES

_UNSAID = "opencode"


def agent_on(driver: str | None, agent: str | None) -> str | None:
    """An agent with its driver before it, unless that only repeats its name."""
    return f"{driver}/{agent}" if driver and agent and driver != agent else agent or driver


class Sides:
    """The namer of what cases ran on, given pairs of a case and a driver that it ran on."""

    def __init__(self, runs: Iterable[tuple[str | None, str | None]] = ()) -> None:
        self._drivers: dict[str | None, set[str | None]] = defaultdict(set)
        for case_path, driver in runs:
            self._drivers[case_path].add(driver)

    def agent(self, case_path: str | None, driver: str | None, agent: str | None) -> str | None:
        """The agent, with its driver if the case ran on several, or if that is not the default one."""
        is_telling = len(self._drivers[case_path]) > 1 or (driver in DRIVER_NAMES and driver != _UNSAID)
        return agent_on(driver, agent) if is_telling else agent

    def name(
        self,
        case_path: str | None,
        driver: str | None,
        agent: str | None,
        model: str | None,
        variant: str | None = None,
    ) -> str:
        return wording.side(self.agent(case_path, driver, agent), model, variant) or "no reply"
