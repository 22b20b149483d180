"""The real SDK, exporter and instrumentation. Each span is exported as it ends, so children come first."""

import json
import uuid
from collections.abc import Iterator
from typing import Any

import pytest
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from langgraph.types import Command, Send, interrupt
from openinference.instrumentation import using_user
from openinference.instrumentation.langchain import LangChainInstrumentor
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor

from conftest import ADMIN_TOKEN, Served, told
from dossier import Dossier


@pytest.fixture
def provider(served: Served, monkeypatch: pytest.MonkeyPatch) -> Iterator[TracerProvider]:
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", served.url + "/v1/traces")
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_TRACES_HEADERS", f"Authorization=Bearer%20{ADMIN_TOKEN}")
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_TRACES_COMPRESSION", "gzip")
    monkeypatch.setenv("OTEL_RESOURCE_ATTRIBUTES", "dossier.remember=true")
    tracing = TracerProvider()
    tracing.add_span_processor(SimpleSpanProcessor(OTLPSpanExporter()))
    LangChainInstrumentor().instrument(tracer_provider=tracing)
    yield tracing
    LangChainInstrumentor().uninstrument()
    tracing.shutdown()


@tool
def refund(order: str) -> str:
    """Refunds an order."""
    if order == "locked":
        raise PermissionError("the ledger is closed for the audit")
    return str(interrupt("Approve this refund?")) if order == "large" else "Refunded 40 EUR."


def ask_agent(order: str, user: str) -> None:
    call = AIMessage("", tool_calls=[{"name": "refund", "args": {"order": order}, "id": "1"}])
    model = GenericFakeChatModel(messages=iter([call, AIMessage("Your refund is on its way.")]))
    builder = StateGraph(MessagesState)
    builder.add_node("agent", lambda state: {"messages": [model.invoke(state["messages"])]})
    builder.add_node("tools", ToolNode([refund]))
    builder.add_edge(START, "agent").add_conditional_edges("agent", tools_condition).add_edge("tools", "agent")
    graph: Any = builder.compile(checkpointer=InMemorySaver())
    with using_user(user):
        graph.invoke({"messages": [("user", f"Refund my {order} order.")]}, {"configurable": {"thread_id": "chat-1"}})


def latest(client: Dossier) -> Any:
    return client.request("GET", "/evidence/traces")["traces"][0]


@pytest.mark.usefixtures("provider")
def test_langgraph(client: Dossier) -> None:
    user = uuid.uuid4().hex
    theirs = client.scoped(user)

    ask_agent("small", user)
    trace = latest(theirs)
    assert (trace["campaign"], trace["status"], trace["closed"]) == ("chat-1", "ok", True)
    text = theirs.run(trace["trace"]).bundle().text
    assert "Refund my small order." in text and "Refunded 40 EUR." in text and "additional_kwargs" not in text
    assert [hit.text for hit in theirs.search("small").hits if hit.raw.get("author") == "user"] == [
        "Refund my small order."
    ]

    for _ in range(2):
        with pytest.raises(PermissionError):
            ask_agent("locked", user)
    run = theirs.run(latest(theirs)["trace"])
    current, history = run.bundle(consumer="diagnosis").text.split("# History")
    assert current.count("Traceback") == 1
    assert "the ledger is closed" in history
    assert run.diagnose().failed_step == "tools"

    ask_agent("large", user)
    trace = latest(theirs)
    assert (trace["status"], trace["closed"]) == ("deferred", False)
    assert "Approve this refund?" in theirs.run(trace["trace"]).bundle().text


@pytest.mark.parametrize("resumed", [False, True])
def test_one_of_a_nodes_parallel_runs_waits(client: Dossier, provider: TracerProvider, resumed: bool) -> None:
    def pay(state: Any) -> None:
        if state["amount"] > 100:
            interrupt("Approve this payment?")

    builder = StateGraph(MessagesState).add_node("pay", pay)
    builder.add_conditional_edges(START, lambda _: [Send("pay", {"amount": amount}) for amount in (900, 5)])
    graph: Any = builder.compile(checkpointer=InMemorySaver())
    user, config = uuid.uuid4().hex, {"configurable": {"thread_id": "chat-2"}, "max_concurrency": 1}
    with provider.get_tracer("test").start_as_current_span("POST /pay", attributes={"user.id": user}):
        graph.invoke({"messages": [("user", "Pay both.")]}, config)
        if resumed:
            graph.invoke(Command(resume=True), config)
    assert latest(client.scoped(user))["status"] == ("ok" if resumed else "deferred")


def test_genai_spans_under_a_request_that_names_the_user_last(client: Dossier, provider: TracerProvider) -> None:
    user, start = uuid.uuid4().hex, provider.get_tracer("test").start_as_current_span
    asked = json.dumps([{"role": "user", "parts": [{"type": "text", "content": "Is it raining in Oslo?"}]}])
    agent = {"gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": "weather", "gen_ai.input.messages": asked}
    with start("POST /chat", attributes={"user.id": user}), start("invoke_agent weather", attributes=agent):
        with start("execute_tool", attributes={"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": "radar"}):
            pass
        with start("SELECT"):
            pass
    theirs = client.scoped(user)
    trace = latest(theirs)["trace"]
    assert told(theirs, trace) == ["1 - call ok", "1 - task ok", "1 weather outcome ok", "1 - outcome ok"]
    assert "not captured" in theirs.run(trace).bundle().text
    assert "Oslo" in theirs.bundle("raining in Oslo").text
    assert client.scoped("(unscoped)").request("GET", "/evidence/traces", contains=trace)["traces"] == []
