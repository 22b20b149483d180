"""The client for Dossier. Record what each step did, and ask for a bundle before each model call."""

from ._client import AsyncDossier, Dossier
from ._run import AsyncRun, AsyncStep, Run, Step
from ._types import Bundle, Diagnosis, DossierError, Hit, Hits, Kind, Source, Status, Unit

__all__ = [
    "AsyncDossier",
    "AsyncRun",
    "AsyncStep",
    "Bundle",
    "Diagnosis",
    "Dossier",
    "DossierError",
    "Hit",
    "Hits",
    "Kind",
    "Run",
    "Source",
    "Status",
    "Step",
    "Unit",
]
