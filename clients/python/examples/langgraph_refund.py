"""A LangGraph graph whose nodes are steps: one drafts from a bundle, and one waits for a person.

Start `dossier serve`, then run this file. It calls no model.
"""

from dataclasses import dataclass
from typing import TypedDict

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph
from langgraph.runtime import Runtime
from langgraph.types import Command, interrupt

from dossier import Dossier, Run


class State(TypedDict, total=False):
    request: str
    reply: str


@dataclass
class Context:
    run: Run


def model(prompt: str) -> str:
    """Put your model here."""
    return "We will refund you in store credit." if "store credit" in prompt else "We will refund your card."


def draft(state: State, runtime: Runtime[Context]) -> State:
    with runtime.context.run.step("draft") as step:
        reply = model(f"{step.bundle(state['request'], budget=1000)}\n\nWrite the reply.")
        step.product(reply, source="model")
    return {"reply": reply}


def approve(state: State, runtime: Runtime[Context]) -> State:
    with runtime.context.run.step("approve", needs=["draft"]) as step:
        step.record("feedback", interrupt(state["reply"]), source="user")
    return {}


def main() -> None:
    builder = StateGraph(State, context_schema=Context).add_sequence([draft, approve]).add_edge(START, "draft")
    graph = builder.compile(checkpointer=InMemorySaver())
    config: RunnableConfig = {"configurable": {"thread_id": "ticket-88"}}
    request = "Please refund order A-1042."

    with Dossier(scope="customer-7") as dossier:
        dossier.remember({"id": "refunds", "text": "I always want a refund as store credit.", "pinned": True})
        run = dossier.run("ticket-88", task=request)
        with run:  # ends as deferred, and so stays open
            graph.invoke(State(request=request), config, context=Context(run))
        with run:
            resume: Command[str] = Command(resume="Approved.")
            print(graph.invoke(resume, config, context=Context(run))["reply"])


if __name__ == "__main__":
    main()
