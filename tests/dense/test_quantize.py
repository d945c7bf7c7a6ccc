import numpy as np
from onnx import TensorProto, helper, numpy_helper

from hybrid.dense.quantize import quantize
from hybrid.dense.runtimes import open_session


def test_the_largest_weights_and_inputs_overflow_on_no_processor():
    nodes = [helper.make_node("Relu", ["given"], ["inner"]), helper.make_node("MatMul", ["inner", "weight"], ["out"])]
    given, out = (helper.make_tensor_value_info(name, TensorProto.FLOAT, [4, 64]) for name in ("given", "out"))
    weight = numpy_helper.from_array(np.ones((64, 64), np.float32), "weight")
    graph = helper.make_graph(nodes, "layer", [given], [out], [weight])
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    inputs = {"given": np.ones((4, 64), np.float32)}
    (product,) = open_session(quantize(model, [inputs]).SerializeToString()).run(None, inputs)
    assert np.allclose(product, 64, rtol=0.01)
