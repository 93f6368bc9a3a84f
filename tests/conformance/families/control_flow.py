"""Branches, loops, variables and hash tables. Each needs a few other ops around it."""

import numpy as np

from conformance.case import Case, cases, one_op, place
from conformance.operands import KINDS, constant, fed, result
from model_writer import Graph, Tensor
from table_writer import member

HANDLE = Tensor("handle", (), "resource")
TABLE = Tensor("table", (1,), "resource")


def passing(operands, chosen):
    """Return a subgraph of no ops, whose outputs are some of its inputs."""
    graph = Graph()
    inputs = [place(graph, operand) for operand in operands]
    graph.outputs = [inputs[index] for index in chosen]
    return graph


def applying(op, operand, shape, *constants, **options):
    graph = Graph()
    inputs = [place(graph, each) for each in (operand, *constants)]
    graph.op(op, inputs, operand.like(shape).tensor, **options)
    return graph


@cases("IF")
def branches(op, draw):
    def branch(name, operands, then, otherwise, first=True):
        inputs, outputs = [fed([first], "bool"), *operands], [operands[0].like()]
        options = {"ThenSubgraphIndex": 1, "ElseSubgraphIndex": 2}
        case = one_op(op, name, inputs, outputs, subgraphs=[then, otherwise], IfOptions=options)
        other_call = [np.array([not first]), *case.calls[0][1:]]
        return case.but(calls=[case.calls[0], other_call], exact=True)

    for kind, shape in [*((kind, (2, 3)) for kind in KINDS), ("float32", (0, 3)), ("int32", ())]:
        pair = [draw(kind, shape), draw(kind, shape)]
        yield branch(f"{kind} {shape}", pair, passing(pair, [0]), passing(pair, [1]))
    source = draw("float32", (2, 3))
    negated = applying("NEG", source, (2, 3))
    yield branch("ops in both", [source], negated, applying("ABS", source, (2, 3)), first=False)
    tiled = applying("TILE", source, (4, 3), constant([2, 1]))
    yield branch("results of two shapes", [source], negated, tiled)


@cases("WHILE")
def loops(op, draw):
    def loop(name, carried, turns, step):
        """`step` takes the body and its carried tensors, and returns those of the next turn."""
        operands = [fed([0]), *carried]
        condition, body = passing(operands, []), passing(operands, [])
        limit = place(condition, constant([turns]))
        condition.op("LESS", [condition.inputs[0], limit], Tensor("goes on", (1,), "bool"))
        terms = [body.inputs[0], place(body, constant([1]))]
        count = body.op("ADD", terms, Tensor("count", (1,), "int32"), AddOptions={})
        body.outputs = [count, *step(body, body.inputs[1:])]
        options = {"CondSubgraphIndex": 1, "BodySubgraphIndex": 2}
        outputs = [operand.like() for operand in operands]
        case = one_op(
            op, name, operands, outputs, subgraphs=[condition, body], WhileOptions=options
        )
        return case.but(exact=True)

    def swap(_, carried):
        return carried[::-1]

    def grow(body, carried):
        doubled = Tensor("doubled", (-1, 3))
        return [body.op("CONCATENATION", carried * 2, doubled, ConcatenationOptions={})]

    def negate(body, carried):
        return [body.op("NEG", carried, body.tensors[carried[0]])]

    def expecting(case, turns, *values):
        return case.but(expected=[np.array([turns], np.int32), *(each.values for each in values)])

    for kind in KINDS:
        pair = [draw(kind, (2, 3)), draw(kind, (2, 3))]
        yield expecting(loop(kind, pair, 2, lambda _, carried: carried), 2, *pair)
    for kind in ("float32", "string"):
        pair = [draw(kind, (5,)), draw(kind, (5,))]
        yield expecting(loop(f"swapping {kind}", pair, 3, swap), 3, *pair[::-1])
    pair = [draw("float32", (2, 3)), draw("float32", (2, 3))]
    lagging = loop(
        "keeping the last turn's value",
        pair,
        1,
        lambda body, both: [*grow(body, both[:1]), both[0]],
    )
    yield expecting(lagging, 1, fed(np.tile(pair[0].values, (2, 1))), pair[0])
    for turns in (0, 1, 3):
        yield loop(f"{turns} turns", [draw("float32", (2, 3))], turns, negate)
        yield loop(f"growing for {turns} turns", [draw("float32", (2, 3))], turns, grow)
    yield loop("empty", [draw("float32", (0, 3))], 3, negate)


def started_by(setup):
    graph = Graph()
    setup.outputs = []
    graph.node("CALL_ONCE", [], [], CallOnceOptions={"InitSubgraphIndex": 1})
    return graph


@cases("VAR_HANDLE", "READ_VARIABLE", "ASSIGN_VARIABLE", "CALL_ONCE")
def variables(op, draw):
    def handle(graph):
        return graph.op("VAR_HANDLE", [], HANDLE, VarHandleOptions={"SharedName": "memory"})

    def delay(kind, shape):
        """Each call returns the input of the call before it, and the first returns a constant."""
        setup = Graph()
        first = place(setup, draw(kind, shape).constant())
        setup.node("ASSIGN_VARIABLE", [handle(setup), first], [])
        graph = started_by(setup)
        source, variable = draw(kind, shape), handle(graph)
        earlier = graph.op("READ_VARIABLE", [variable], source.like().tensor)
        graph.node("ASSIGN_VARIABLE", [variable, place(graph, source)], [])
        graph.outputs = [earlier]
        calls = [[draw(kind, shape).values] for _ in range(3)]
        return Case(op, f"{kind} {shape}", [graph, setup], calls, exact=True)

    for kind in KINDS if op in ("READ_VARIABLE", "ASSIGN_VARIABLE") else ["float32"]:
        yield delay(kind, (2, 3))
    for shape in [(), (2, 1, 2, 1, 2, 3)]:
        yield delay("int32", shape)


@cases("HASHTABLE", "HASHTABLE_IMPORT", "HASHTABLE_FIND", "HASHTABLE_SIZE")
def hash_tables(op, draw):
    def lookup(key_kind, value_kind, shape):
        keys, values = draw(key_kind, (4,), 0, 9), draw(value_kind, (4,))
        options = {"TableId": 1}
        for field, operand in (("KeyDtype", keys), ("ValueDtype", values)):
            options[field] = member("TensorType", operand.tensor.type.upper())

        setup = Graph()
        table = setup.op("HASHTABLE", [], TABLE, HashtableOptions=options)
        contents = [place(setup, operand.constant()) for operand in (keys, values)]
        setup.node("HASHTABLE_IMPORT", [table, *contents], [])

        graph = started_by(setup)
        table = graph.op("HASHTABLE", [], TABLE, HashtableOptions=options)
        sought, default = draw(key_kind, shape, 0, 9), draw(value_kind, (1,)).constant()
        inputs = [table, place(graph, sought), place(graph, default)]
        found = graph.op("HASHTABLE_FIND", inputs, result(value_kind, shape).tensor)
        graph.outputs = [found, graph.op("HASHTABLE_SIZE", [table], Tensor("size", (1,), "int64"))]
        name = f"{key_kind} to {value_kind} {shape}"
        return Case(op, name, [graph, setup], [[sought.values]] * 2, exact=True)

    for kind in ("int64", "int32", "float32") if op == "HASHTABLE_FIND" else ["int64"]:
        yield lookup("string", kind, (12,))
        yield lookup(kind, "string", (12,))
    for shape in [(2, 3, 2), (0,)]:
        yield lookup("int64", "string", shape)
    yield lookup("string", "string", (3,))
