"""Rewrites an ONNX transformer to multiply in int8.

ONNX Runtime gives a layer's whole input one scale, so a few huge activations leave too few levels for the rest:
quantized plainly, the default model keeps a cosine of only 0.96. Two exact rewrites remove the outliers first.
Channels that run large hand part of their size to the weights (SmoothQuant; Xiao et al., 2023), and where the
input is the wide inside of a feed-forward block, each token is scaled on its own.
"""

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

from hybrid.dense.runtimes import open_session

Floats = NDArray[np.float32]
Inputs = dict[str, NDArray[np.int64]]

_TINY = np.float32(1e-6)
_ZERO = 128


def quantize(model: onnx.ModelProto, samples: list[Inputs]) -> onnx.ModelProto:
    graph = model.graph
    weights = {tensor.name: tensor for tensor in graph.initializer if len(tensor.dims) == 2}
    layers = [node for node in graph.node if node.op_type == "MatMul" and node.input[1] in weights]
    peaks = _channel_peaks(model, sorted({layer.input[0] for layer in layers}), samples)

    builder = _Builder()
    for node in graph.node:
        if node.op_type == "MatMul" and node.input[1] in weights:
            _add_layer(builder, node, numpy_helper.to_array(weights[node.input[1]]), peaks[node.input[0]])
        elif node.op_type == "Gather" and node.input[0] in weights and node.input[1] == "tokens":
            _add_token_table(builder, node, numpy_helper.to_array(weights[node.input[0]]))
        else:
            builder.nodes.append(node)

    used = {name for node in builder.nodes for name in node.input}
    kept = [tensor for tensor in graph.initializer if tensor.name in used or tensor.name not in weights]
    rewritten = helper.make_graph(builder.nodes, graph.name, graph.input, graph.output, kept + builder.constants)
    opsets = [*model.opset_import, helper.make_opsetid("com.microsoft", 1)]
    return helper.make_model(rewritten, opset_imports=opsets, ir_version=model.ir_version)


class _Builder:
    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []

    def add(self, operator: str, *inputs: str | np.ndarray, **attributes: object) -> str:
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        output = f"quantized/{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [output], **attributes))  # type: ignore[arg-type]
        return output

    def stand_in_for(self, node: onnx.NodeProto) -> None:
        self.nodes[-1].output[0] = node.output[0]

    def _constant(self, value: np.ndarray) -> str:
        self.constants.append(numpy_helper.from_array(value, f"constant/{len(self.constants)}"))
        return self.constants[-1].name


def _add_layer(builder: _Builder, node: onnx.NodeProto, weight: Floats, peaks: Floats) -> None:
    smoothing = np.sqrt(np.maximum(peaks, _TINY) / np.maximum(np.abs(weight).max(axis=1), _TINY))
    codes, scales = _to_integers(weight * smoothing[:, None], axis=0)
    value = builder.add("Mul", node.input[0], 1 / smoothing)
    is_wide = weight.shape[0] > weight.shape[1]
    if is_wide:
        size = builder.add("Add", builder.add("ReduceMax", builder.add("Abs", value), axes=[-1]), np.array(_TINY))
        value = builder.add("Div", value, size)
    # Signed weights overflow, without a word and only on some texts, on x86 processors that lack VNNI.
    shifted, zero = (codes.astype(np.int16) + _ZERO).astype(np.uint8), np.array(_ZERO, np.uint8)
    value = builder.add("DynamicQuantizeMatMul", value, shifted, scales.ravel(), zero, domain="com.microsoft")
    if is_wide:
        builder.add("Mul", value, size)
    builder.stand_in_for(node)


def _add_token_table(builder: _Builder, node: onnx.NodeProto, table: Floats) -> None:
    codes, scales = _to_integers(table, axis=1)
    rows = builder.add("Cast", builder.add("Gather", codes, "tokens"), to=onnx.TensorProto.FLOAT)
    builder.add("Mul", rows, builder.add("Gather", scales, "tokens"))
    builder.stand_in_for(node)


def _to_integers(values: Floats, axis: int) -> tuple[NDArray[np.int8], Floats]:
    scales = np.maximum(np.abs(values).max(axis=axis, keepdims=True), _TINY) / np.float32(_ZERO - 1)
    return np.rint(values / scales).astype(np.int8), scales


def _channel_peaks(model: onnx.ModelProto, names: list[str], samples: list[Inputs]) -> dict[str, Floats]:
    """The largest size that each channel of the named values reaches on the samples."""
    model.graph.output.extend(map(helper.make_empty_tensor_value_info, names))
    session = open_session(model.SerializeToString())
    del model.graph.output[1:]
    peaks: dict[str, Floats] = {}
    for inputs in samples:
        for name, value in zip(names, session.run(names, inputs), strict=True):
            peaks[name] = np.maximum(peaks.get(name, _TINY), np.abs(value).reshape(-1, value.shape[-1]).max(axis=0))
    return peaks
