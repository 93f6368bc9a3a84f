"""StableHLO's composite and case, which run other subgraphs."""

import numpy as np

from conformance.case import Case, cases, one_op, place
from conformance.families.control_flow import HANDLE, applying, passing
from conformance.operands import KINDS, constant, fed, result, state
from model_writer import Graph, Tensor
from table_writer import member

COMPOSITE = "STABLEHLO_COMPOSITE"
MOST_LEVELS = 64


def decomposed_by(subgraph):
    options = {
        "Name": "test.op",
        "DecompositionSubgraphIndex": subgraph,
        "CompositeAttributes": b"",
    }
    return {"StableHLOCompositeOptions": options}


def calling(subgraph, operand):
    return applying(COMPOSITE, operand, operand.shape, **decomposed_by(subgraph))


def softened(operand):
    """Return a subgraph that XNNPACK can take, with a tensor between its two ops."""
    graph, tensor = Graph(), operand.like().tensor
    source = graph.input(tensor)
    graph.op("MUL", [graph.op("LOGISTIC", [source], tensor), source], tensor, MulOptions={})
    return graph


def soften(values):
    return values / (1 + np.exp(-values))


def finding(operand):
    """Return a subgraph whose output has a row for each true value."""
    graph = Graph()
    graph.op("WHERE", [place(graph, operand)], Tensor("places", (-1, 1), "int64"))
    return graph


def composite(name, inputs, outputs, *subgraphs):
    return one_op(COMPOSITE, name, inputs, outputs, subgraphs=subgraphs, **decomposed_by(1))


@cases(COMPOSITE)
def composites_of_each_type(_, draw):
    for kind, shape in [*((kind, (2, 3)) for kind in KINDS), ("float32", (0, 3)), ("int32", ())]:
        pair = [draw(kind, shape), draw(kind, shape)]
        outputs = [operand.like() for operand in pair]
        case = composite(f"{kind} {shape}", pair, outputs, passing(pair, [1, 0]))
        yield case.but(exact=True, expected=[pair[1].values, pair[0].values])


@cases(COMPOSITE)
def composites_of_ops(_, draw):
    source = draw("float32", (2, 3))
    inputs, outputs = [source], [source.like()]
    resized = [[draw("float32", shape).values] for shape in [(2, 3), (5, 7), (5, 7), (1, 2)]]
    yield composite("resized", inputs, outputs, softened(source)).but(calls=resized)
    nest = [calling(2, source), calling(3, source), softened(source)]
    yield composite("nested", inputs, outputs, *nest).but(calls=resized)
    backwards = [calling(3, source), softened(source), calling(2, source)]
    yield composite("nested backwards", inputs, outputs, *backwards).but(calls=resized)

    weights = draw("float32", (3,))
    product = applying("MUL", source, (2, 3), weights, MulOptions={})
    yield composite("a constant argument", [source, weights.constant()], outputs, product)
    fixed = Graph()
    fixed.outputs = [place(fixed, source.constant())]
    yield composite("a constant result", [], outputs, fixed).but(expected=[source.values])
    measured = Graph()
    shape, options = Tensor("shape", (2,), "int32"), {"OutType": member("TensorType", "INT32")}
    measured.op("SHAPE", [place(measured, source)], shape, ShapeOptions=options)
    case = composite("a shape", inputs, [result("int32", (2,))], measured)
    yield case.but(calls=resized[1:3], expected=[np.array([5, 7], np.int32)])

    mask = draw("bool", (4,))
    masks = [[np.array(each, bool)] for each in ([1, 0, 1, 0], [0] * 4, [1] * 4, [0, 1])]
    case = composite("a size from values", [mask], [result("int64", (-1, 1))], finding(mask))
    yield case.but(calls=masks)
    words = draw("string", (5,))
    chosen = applying("GATHER", words, (3,), constant([4, 0, 4]), GatherOptions={})
    case = composite("strings in an op", [words], [words.like((3,))], chosen)
    yield case.but(calls=[[draw("string", (size,)).values] for size in (5, 5, 8)])


@cases(COMPOSITE)
def composites_among_other_nodes(op, draw):
    for name, other_shape in {"one shape": (2, 3), "two shapes": (40, 50)}.items():
        pair, graph = [draw("float32", (2, 3)), draw("float32", other_shape)], Graph()
        results = []
        for operand in pair:
            tensor = operand.like().tensor
            before = graph.op("ABS", [place(graph, operand)], tensor)
            called = graph.op(op, [before], tensor, **decomposed_by(1))
            results.append(graph.op("ADD", [called, before], tensor, AddOptions={}))
        graph.outputs = results
        call = [operand.values for operand in pair]
        expected = [soften(abs(values)) + abs(values) for values in call]
        graphs = [graph, softened(pair[0])]
        yield Case(op, f"a subgraph shared by {name}", graphs, [call] * 3, expected=expected)

    def handle(graph):
        return graph.op("VAR_HANDLE", [], HANDLE, VarHandleOptions={"SharedName": "memory"})

    source, setter, graph = draw("float32", (2, 3)), Graph(), Graph()
    setter.node("ASSIGN_VARIABLE", [setter.input(HANDLE), place(setter, source)], [])
    variable = handle(graph)
    graph.node(op, [variable, place(graph, source)], [], **decomposed_by(1))
    graph.op("READ_VARIABLE", [variable], source.like().tensor)
    calls = [[source.values]] * 2
    yield Case(op, "sets a variable", [graph, setter], calls, expected=[source.values])


@cases(COMPOSITE)
def composites_that_xnnpack_can_take(op, draw):
    source = draw("float32", (2, 3))
    resized = [[draw("float32", shape).values] for shape in [(2, 3), (9, 3), (9, 3), (1, 3)]]

    def shifted(graph, index):
        tensor, offsets = source.like().tensor, draw("float16", (3,)).constant()
        unpacked = graph.op("DEQUANTIZE", [place(graph, offsets)], source.like((3,)).tensor)
        return graph.op("ADD", [index, unpacked], tensor, AddOptions={})

    outer, inner = Graph(), Graph()
    shifted(inner, place(inner, source))
    argument = shifted(outer, place(outer, source))
    outer.op(op, [argument], source.like().tensor, **decomposed_by(1))
    yield Case(op, "float16 weights inside and outside", [outer, inner], resized)

    words, inner = draw("string", (2,)), softened(source)
    place(inner, words)
    case = composite("resized beside strings", [source, words], [source.like()], inner)
    yield case.but(calls=[[*call, words.values] for call in resized])

    halves = draw("float16", (2, 3))
    case = composite("float16, resized", [halves], [halves.like()], passing([halves], [0]))
    yield case.but(calls=[[values.astype("float16")] for (values,) in resized], exact=True)

    branching = Graph()
    options = {"ThenSubgraphIndex": 2, "ElseSubgraphIndex": 3}
    arguments = [place(branching, constant([True], "bool")), place(branching, source)]
    branching.op("IF", arguments, source.like().tensor, IfOptions=options)
    subgraphs = [branching, softened(source), softened(source)]
    yield composite("an IF, resized", [source], [source.like()], *subgraphs).but(calls=resized)


@cases(COMPOSITE)
def composites_with_state(_, draw):
    source = draw("float32", (2, 3))
    weights = [draw("float32", shape, -1, 1).constant() for shape in [(3, 3), (3, 3), (3,)]]
    recurrent = applying("RNN", source, (2, 3), *weights, state("float32", (2, 3)), RNNOptions={})
    yield composite("a recurrent op", [source], [source.like()], recurrent)


@cases(COMPOSITE)
def damaged_composites(_, draw):
    source, integers = draw("float32", (2, 3)), draw("int32", (2, 3))
    branching = Graph()
    options = {"ThenSubgraphIndex": 1, "ElseSubgraphIndex": 1}
    arguments = [place(branching, constant([True], "bool")), place(branching, source)]
    branching.op("IF", arguments, source.like().tensor, IfOptions=options)
    chain = [calling(number + 2, source) for number in range(MOST_LEVELS)]
    for fault, subgraphs in {
        "its subgraph is missing": [],
        "it calls itself": [calling(1, source)],
        "it calls the main subgraph": [calling(0, source)],
        "two subgraphs call each other": [calling(2, source), calling(1, source)],
        "it calls itself through an IF": [branching],
        "it is nested too deeply": [*chain, softened(source)],
        "its subgraph has another type": [passing([integers], [0])],
        "its subgraph has more inputs": [passing([source, source], [0])],
        "its subgraph has no output": [passing([source], [])],
    }.items():
        yield composite(fault, [source], [source.like()], *subgraphs).but(invalid=fault)


@cases("STABLEHLO_CASE")
def branches(op, draw):
    def case(name, operands, output, subgraphs, numbers, listed=None):
        listed = range(1, len(subgraphs) + 1) if listed is None else listed
        options = {"StablehloCaseOptions": {"BranchSubgraphIndices": list(listed)}}
        made = one_op(op, name, [fed(0), *operands], [output], subgraphs=subgraphs, **options)
        return made.but(calls=[[fed(number).values, *made.calls[0][1:]] for number in numbers])

    for kind, shape in [*((kind, (2, 3)) for kind in KINDS), ("float32", (0, 3)), ("int32", ())]:
        pair = [draw(kind, shape), draw(kind, shape)]
        made = case(f"{kind} {shape}", pair, pair[0].like(), [passing(pair, [1])] * 2, [0, 1])
        yield made.but(exact=True, expected=[pair[1].values])

    source = draw("float32", (2, 3))
    single = ([source], source.like())
    three = [applying("NEG", source, (2, 3)), applying("ABS", source, (2, 3)), softened(source)]
    yield case("each branch", *single, three, [0, 1, 2, 0])
    yield case("numbers out of range", *single, three, [-1, 3, 2**31 - 1, -(2**31)])
    yield case("one branch", *single, three[:1], [0, 5])
    yield case("a branch twice", *single, three[:2], [0, 1, 2], listed=[2, 1, 2])
    tiled = applying("TILE", source, (4, 3), constant([2, 1]))
    yield case("results of two shapes", *single, [three[0], tiled], [0, 1, 0])
    mask = fed([1, 0, 1], "bool")
    yield case("a size from values", [mask], result("int64", (-1, 1)), [finding(mask)], [0, 0])
    fixed = [Graph(), Graph()]
    for graph in fixed:
        graph.outputs = [place(graph, draw("float32", (2, 3)).constant())]
    yield case("no arguments", [], source.like(), fixed, [1, 0])

    for fault, listed in {"there is no branch": [], "a branch is missing": [1, 4]}.items():
        yield case(fault, *single, three, [0], listed).but(invalid=fault)
    fault = "there are two numbers"
    yield case(fault, *single, three, [[0, 1]]).but(invalid=fault)
