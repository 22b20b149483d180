"""Runs the same chain in LangGraph, and prints the ms between steps: peer.py DATABASE STEPS sync|async"""

import json
import sys
import time
from itertools import pairwise
from typing import TypedDict

from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import END, START, StateGraph


class Product(TypedDict):
    rows: int
    note: str


class State(TypedDict):
    product: Product  # only the last step's, which is the least that it could keep


stamps: list[float] = []


def step(state: State) -> State:
    stamps.append(time.perf_counter())
    return {"product": {"rows": state["product"]["rows"] + 1, "note": "loaded"}}


database, steps, sync = sys.argv[1], int(sys.argv[2]), sys.argv[3] == "sync"
graph, before = StateGraph(State), START
for i in range(steps):
    graph.add_node(f"s{i}", step)
    graph.add_edge(before, f"s{i}")
    before = f"s{i}"
graph.add_edge(before, END)
with SqliteSaver.from_conn_string(database) as saver:
    graph.compile(checkpointer=saver).invoke(
        State(product=Product(rows=0, note="")),
        {"configurable": {"thread_id": "1"}, "recursion_limit": steps + 1},
        durability="sync" if sync else "async",
    )
print(json.dumps([1000 * (b - a) for a, b in pairwise(stamps)]))
