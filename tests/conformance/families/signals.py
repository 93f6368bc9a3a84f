"""Fourier transforms, audio features, random numbers, and hashes of text."""

from itertools import product

import numpy as np
import tflite

from conformance.case import Version, cases, one_op
from conformance.operands import KINDS, constant, fed, result


@cases("RFFT2D")
def transforms(op, draw):
    def transform(name, source, lengths):
        rows, columns = lengths.values.tolist()
        shape = (*source.shape[:-2], rows, columns // 2 + 1)
        return one_op(op, name, [source, lengths], [result("complex64", shape)])

    for kind in KINDS:
        yield transform(kind, draw(kind, (4, 8)), constant([4, 8]))
    for shape, lengths in [((3, 5), [4, 8]), ((2, 1, 3, 9, 7), [2, 4]), ((3, 1, 50), [1, 64])]:
        yield transform(f"{shape} at {lengths}", draw("float32", shape), constant(lengths))
    yield transform("fed lengths", draw("float32", (2, 4, 4)), fed([4, 4]))
    yield transform("empty", draw("float32", (0, 4, 4)), constant([4, 4]))


@cases("AudioSpectrogram")
def spectrograms(op, draw):
    def spectrogram(name, source, squared=True):
        options = {"window_size": 12, "stride": 5, "magnitude_squared": squared}
        return one_op(op, name, [source], [source.like((1, 1, 9))], CustomOptions=options)

    for kind in KINDS:
        yield spectrogram(kind, draw(kind, (40, 1)))
    yield spectrogram("magnitudes of two channels", draw("float32", (33, 2)), squared=False)
    yield spectrogram("shorter than a window", draw("float32", (7, 1)))


@cases("Mfcc")
def cepstra(op, draw):
    def mfcc(name, source):
        options = {"upper_frequency_limit": 4000, "lower_frequency_limit": 20}
        options |= {"filterbank_channel_count": 20, "dct_coefficient_count": 7}
        outputs = [source.like((*source.shape[:2], 7))]
        return one_op(op, name, [source, fed([16000])], outputs, CustomOptions=options)

    for kind in KINDS:
        yield mfcc(kind, draw(kind, (1, 2, 129), 0, 4))
    yield mfcc("two channels", draw("float32", (2, 3, 257), 0, 4))
    yield mfcc("no frames", draw("float32", (1, 0, 129)))


# With a seed, the numbers are the same in every runtime, and the second call continues the first.
SEEDED = {"RandomOptions": {"Seed": 1234, "Seed2": 2**40 + 5}}


@cases("RANDOM_UNIFORM", "RANDOM_STANDARD_NORMAL")
def noise(op, draw):
    for kind in KINDS:
        yield one_op(op, kind, [constant([3, 5])], [result(kind, (3, 5))], **SEEDED)
    for shape, index_type in product([(1,), (2, 1, 3, 1, 2, 3), (0, 3)], ("int32", "int64")):
        inputs, outputs = [fed(shape, index_type)], [result("float32", shape)]
        yield one_op(op, f"{shape} as {index_type}", inputs, outputs, **SEEDED)


@cases("MULTINOMIAL")
def samples(op, draw):
    def sample(name, logits, count, kind="int64"):
        outputs = [result(kind, (logits.shape[0], count.values.item()))]
        return one_op(op, name, [logits, count], outputs, **SEEDED)

    for kind in KINDS:
        yield sample(f"{kind} logits", draw(kind, (2, 5)), constant(9))
        yield sample(f"{kind} samples", draw("float32", (2, 5)), constant(9), kind)
    for shape, count in [((3, 37), 21), ((1, 1), 2), ((2, 3), 0), ((0, 3), 2)]:
        yield sample(f"{count} of {shape}", draw("float32", shape), fed(count))


@cases("SKIP_GRAM")
def word_groups(op, draw):
    def grams(name, source, size=2, skip=1, every=False):
        options = {"NgramSize": size, "MaxSkipSize": skip, "IncludeAllNgrams": every}
        return one_op(op, name, [source], [source.like((1,))], SkipGramOptions=options)

    for kind in KINDS:
        yield grams(kind, draw(kind, (1,)))
    sentence = fed([" the quick\tbrown  föx jumps over\n".encode()], "string")
    for size, skip, every in product((1, 3, 9), (0, 2), (False, True)):
        yield grams(f"{size} words, skipping {skip}, all: {every}", sentence, size, skip, every)


@cases("LSH_PROJECTION")
def projections(op, draw):
    def project(name, source, form="DENSE", weighted=False):
        inputs = [draw("float32", (3, 4)).constant(), source]
        inputs += [draw("float32", source.shape[:1])] if weighted else []
        outputs = [result("int32", (12 if form == "DENSE" else 3,))]
        options = {"Type": getattr(tflite.LSHProjectionType, form)}
        return one_op(op, name, inputs, outputs, LSHProjectionOptions=options)

    for kind in KINDS:
        yield project(kind, draw(kind, (5, 4)))
    for form, weighted in product(("DENSE", "SPARSE"), (False, True)):
        yield project(f"{form}, weighted: {weighted}", draw("int32", (7,)), form, weighted)


def narrowly_rounded(values, bits, low, high):
    """Round to 2**bits - 1 even levels, which are shifted so that one of them is zero."""
    steps = 2**bits - 2
    step = (high - low) / steps
    below_zero = np.clip(np.floor(-low / step + 0.5), 0, steps)
    levels = np.clip(np.floor(values / step + 0.5), -below_zero, steps - below_zero)
    return (levels * step).astype(np.float32)


@cases("FAKE_QUANT")
def rounded(op, draw):
    def fake(name, source, bits=8, low=-2.9, high=3.3, narrow=False):
        options = {"Min": low, "Max": high, "NumBits": bits, "NarrowRange": narrow}
        version = Version(2, "the narrow range") if narrow else None
        case = one_op(op, name, [source], [source.like()], version, FakeQuantOptions=options)
        if narrow:  # The reference registers this version, and then refuses what it added.
            return case.but(expected=[narrowly_rounded(source.values, bits, low, high)])
        return case

    for kind in KINDS:
        case = fake(kind, draw(kind, (3, 7)))
        yield case if kind == "float32" else case.but(undefined="it reads any input as float32")
    for shape, bits in [((), 16), ((2, 1, 2, 3, 2, 3), 4), ((0, 2), 8)]:
        yield fake(f"{shape} in {bits} bits", draw("float32", shape), bits)
    yield fake("a range without zero", draw("float32", (19,)), low=0.5)
    for bits, low in [(8, -2.9), (3, -2.9), (2, 0.0), (4, 0.5)]:
        source = draw("float32", (19,))
        yield fake(f"narrow, {bits} bits from {low}", source, bits, low, narrow=True)
    no_levels = fake("narrow, 2 bits", draw("float32", (3,)), 2, narrow=True)
    no_levels.graphs[0].nodes[0].options[1]["NumBits"] = 0
    yield no_levels.but(name="narrow, no bits", invalid="there are no levels to round to")


@cases("NumericVerify")
def verified(op, draw):
    for kind in KINDS:
        source = draw(kind, (2, 5))
        inputs = [source, draw("float32", (2, 5))]
        options = {"tolerance": 5.0, "log_if_failed": False}
        yield one_op(op, kind, inputs, [result("float32", (2, 5))], CustomOptions=options)
