"""Runs the same chain in LangGraph, and prints the ms between steps: peer.py DATABASE STEPS DURABILITY"""
import json
import sys
import time
from typing import TypedDict

from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import END, START, StateGraph


class State(TypedDict):
    product: dict  # only the last step's, which is the least that it could keep


def step(state):
    stamps.append(time.perf_counter())
    return {"product": {"rows": state["product"]["rows"] + 1, "note": "loaded"}}


database, steps, durability = sys.argv[1], int(sys.argv[2]), sys.argv[3]
stamps, graph, before = [], StateGraph(State), START
for i in range(steps):
    graph.add_node(f"s{i}", step)
    graph.add_edge(before, f"s{i}")
    before = f"s{i}"
graph.add_edge(before, END)
with SqliteSaver.from_conn_string(database) as saver:
    config = {"configurable": {"thread_id": "1"}, "recursion_limit": steps + 1}
    graph.compile(checkpointer=saver).invoke({"product": {"rows": 0}}, config, durability=durability)
print(json.dumps([1000 * (b - a) for a, b in zip(stamps, stamps[1:])]))
