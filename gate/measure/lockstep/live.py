"""Both sides stay alive for a round, and a plug-in in each waits for its turns."""

import json
import random
import secrets
import select
import socket
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from typing import Any

import psutil

from gate.harnesses.turns import Live, NoTurnsError
from gate.measure import cores, shell
from gate.measure.lockstep.turns import Outcomes, Values, calls_in, take_turns
from gate.measure.narrowing import cases_file
from gate.measure.plan import Plan
from gate.measure.process import Process, started
from gate.measure.sides import Side
from gate.model import Case, units
from gate.model.rounds import CaseId, Round
from gate.stats import tuning

_POLL_SECONDS = 0.02
_NOT_LOADED = "the command did not load speed-gate's plug-in; tox, Docker and their like drop the environment"


class LiveRounds:
    """Only the side that was last spoken to runs; the other waits for a message."""

    def __init__(self, live: Live, plan: Plan) -> None:
        self._live, self._plan = live, plan

    def round(self, base: Side, head: Side, ids: Sequence[CaseId], seconds: float) -> Outcomes:
        """Start both sides, and measure each case that both reach."""
        outcomes: Outcomes = {}
        why = "a side did not reach it while the other was alive"
        try:
            with ExitStack() as stack:
                order = random.sample((base, head), 2)
                links = {side: stack.enter_context(self._linked(side, ids)) for side in order}
                for id_ in _common_cases(list(links.values()), ids):
                    try:
                        outcomes |= _measure(id_, head.cases[id_], links[base], links[head], seconds)
                    except NoTurnsError as error:
                        outcomes[id_] = error
        except _BrokenRoundError as error:
            why = str(error)
        return {id_: outcomes.get(id_, NoTurnsError(why)) for id_ in ids}

    def close(self) -> None:
        """Nothing outlives a round."""

    @contextmanager
    def _linked(self, side: Side, ids: Sequence[CaseId]) -> Iterator["_Link"]:
        """A side that has been started, and has run up to its first benchmark."""
        secret = secrets.token_hex(16)
        by_name = {side.cases[id_].name: id_ for id_ in ids}
        with socket.create_server(("127.0.0.1", 0)) as server, cases_file(side.main_cases(ids)) as variables:
            env = shell.variables(self._live.additions, side.tree.env) | variables
            env["SPEED_GATE_TURNS"] = f"{server.getsockname()[1]}:{secret}"
            with (
                started(shell.keeping(self._live.additions, self._plan.command), side.tree, env=env) as process,
                closing(_Link(server, secret, process, side.patience(self._plan), by_name)) as link,
            ):
                link.receive()
                if not link.has_connected:
                    raise _BrokenRoundError(_NOT_LOADED)
                yield link


def _common_cases(links: Sequence["_Link"], ids: Sequence[CaseId]) -> Iterator[CaseId]:
    """Leads the sides through their benchmarks, and stops at each one at which both wait."""
    rank = {id_: position for position, id_ in enumerate(ids)}
    while waiting := [link.case for link in links if link.case]:
        # Both go through the cases in one order, so a side that is ahead has passed the other's case by.
        id_ = min(waiting, key=rank.__getitem__)
        if waiting == [id_, id_]:
            yield id_
        for link in links:
            link.leave(id_)


def _measure(id_: CaseId, case: Case, base: "_Link", head: "_Link", seconds: float) -> dict[CaseId, Round]:
    base_ports, head_ports = base.ports(), head.ports()
    # Where a second server quietly fails to start, both sides would measure the first.
    if base_ports & head_ports or len(base_ports) != len(head_ports):
        raise NoTurnsError("both sides want the same port")
    calls, core = calls_in(tuning.LIVE_TURN_SECONDS, case), cores.draw()

    def turn(link: _Link) -> Values:
        return {None: units.convert(link.turn(calls, core), "s", case.unit) or 0.0}

    def goes_on(wanted: bool) -> bool:
        # A benchmark that counts its own calls makes them anyway, so all of them are used.
        return not (base.spent or head.spent) and (wanted or base.counted or head.counted)

    return take_turns(id_, lambda: turn(base), lambda: turn(head), goes_on, seconds)


class _BrokenRoundError(Exception):
    """A side does not answer, which ends the round for both."""


class _Link:
    """The gate's end of the talk with one side. A command may start several processes that connect, one by one."""

    def __init__(
        self, server: socket.socket, secret: str, process: Process, patience: float, ids: dict[str, CaseId]
    ) -> None:
        self._ids = ids
        self._server, self._secret, self._process, self._patience = server, secret.encode(), process, patience
        self._connection: socket.socket | None = None
        self._trusted = False
        self._unread = b""
        self.has_connected = False
        self.case: CaseId | None = None
        """The benchmark at which the side waits; None once it has ended."""
        self.counted = False
        """That benchmark fixes its own number of calls."""
        self.spent = False
        """It has made them all."""

    def turn(self, calls: int, core: int | None) -> float:
        """The seconds that one call took."""
        self._send(calls, core)
        if "seconds" not in (message := self.receive()):
            raise NoTurnsError("it failed on one side while the other was alive")
        return float(message["seconds"])

    def leave(self, id_: CaseId) -> None:
        """Let the side run on to its next benchmark, unless it is there already."""
        if self.case == id_:
            self._send(0, None)
            self.receive()

    def receive(self) -> dict[str, Any]:
        """The side's next message, which is empty if it has ended."""
        message: dict[str, Any] = json.loads(self._line() or "{}")
        if "seconds" not in message:
            self.case, self.counted = self._ids.get(message.get("name", "")), message.get("counted", False)
        self.spent = message.get("last", False)
        return message

    def ports(self) -> set[int]:
        """Those on which the side's processes listen."""
        found: set[int] = set()
        with suppress(psutil.Error):
            root = psutil.Process(self._process.pid)
            for process in (root, *root.children(recursive=True)):
                found |= {each.laddr.port for each in process.net_connections("tcp") if each.status == "LISTEN"}
        return found

    def close(self) -> None:
        """Hang up."""
        if self._connection:
            self._connection.close()
        self._connection, self._trusted, self._unread = None, False, b""

    def _send(self, calls: int, core: int | None) -> None:
        if self._connection:
            with suppress(OSError):  # A side that has died shows when its answer is due.
                self._connection.sendall(json.dumps({"calls": calls, "core": core}).encode() + b"\n")

    def _line(self) -> bytes | None:
        deadline = time.monotonic() + self._patience
        while time.monotonic() < deadline:
            if b"\n" in self._unread:
                line, _, self._unread = self._unread.partition(b"\n")
                if self._trusted:
                    return line
                self._trusted = secrets.compare_digest(line, self._secret)
                self.has_connected |= self._trusted
                if not self._trusted:
                    self.close()
            elif select.select([self._connection or self._server], [], [], _POLL_SECONDS)[0]:
                self._read()
            elif not self._process.running:
                return None
        raise _BrokenRoundError("a side hung while the other was alive")

    def _read(self) -> None:
        if self._connection is None:
            self._connection, _ = self._server.accept()
            self._connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            return
        received = b""
        with suppress(OSError):
            received = self._connection.recv(2**16)
        self._unread += received
        if not received:
            self.close()
