"""A nightly job that finds which step made it fail, and runs again from there.

Start `dossier serve`, then run this file.
"""

from datetime import date
from decimal import Decimal

from dossier import Dossier, Run

HOLDINGS = {"VOD": 1000, "BP": 400, "SHEL": 80}


def prices(night: int, attempt: int) -> list[dict[str, object]]:
    """Stands in for a feed that, on one night, first answers in pence."""
    unit = 100 if (night, attempt) == (5, 1) else 1
    pounds = {"VOD": Decimal("0.71"), "BP": Decimal("4.32"), "SHEL": Decimal("26.10")}
    return [{"ticker": ticker, "close": (close + Decimal(night) / 100) * unit} for ticker, close in pounds.items()]


def pipeline(run: Run, night: int, attempt: int) -> None:
    with run.step("fetch") as step:
        if attempt > 1:
            print(step.bundle(budget=600))  # what a model at this step would be given
        rows = prices(night, attempt)
        step.product(rows)
    with run.step("value", needs=["fetch"]) as step:
        total = sum(HOLDINGS[str(row["ticker"])] * Decimal(str(row["close"])) for row in rows)
        if total > 10_000:
            raise ValueError(f"the book is worth {total}, over its limit of 10000")
        step.product({"total": total})


def main() -> None:
    with Dossier(scope="eu-book") as dossier:
        for night in range(1, 6):
            run = dossier.run(str(date(2027, 1, night)), task="Value the book.")
            for attempt in (1, 2):
                try:
                    with run:
                        pipeline(run, night, attempt)
                    break
                except ValueError:
                    diagnosis = run.diagnose()
                    print(f"{diagnosis.failed_step} failed because of {diagnosis.target_step}\n")
                    if diagnosis.control != "reroute":
                        raise


if __name__ == "__main__":
    main()
