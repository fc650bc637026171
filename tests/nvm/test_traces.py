"""The neural engine against activities recorded from the authors' code."""

import json

import numpy as np
import pytest

from glasswork.nvm.machine.description import Layer, Machine, Pathway
from glasswork.nvm.machine.gates import Gates
from glasswork.nvm.machine.neural import NeuralEngine
from glasswork.nvm.machine.wiring import wire

NAMES = [
    "keyvalue_correct_choices",
    "keyvalue_random",
    "keyvalue_random_nonorthogonal",
    "reverse_correct_choices",
    "reverse_fixed_choices",
    "reverse_random",
    "reverse_random_nonorthogonal",
    "swap_program",
]


def machine_of(config):
    layers = [
        Layer(n, size, start=config["initial_symbol"]) for n, size in config["layers"].items()
    ]
    pathways = [
        Pathway(
            ends["destination"],
            ends["source"],
            "table",
            name=f"p{i}",
            pairs=[(x, y) for p, x, y in config["associations"] if p == name],
            plastic=name in config["plastic"],
        )
        for i, (name, ends) in enumerate(config["pathways"].items())
    ]
    return Machine(
        layers,
        pathways,
        input=config["input_layer"],
        output=config["output_layer"],
        codes="hadamard" if config["orthogonal"] else "random",
        rule="linear",
        rho=config["rho"],
    )


@pytest.mark.parametrize("name", NAMES)
def test_the_neural_engine_replays_the_authors_traces(data, name):
    trace = json.loads((data / "nvm-traces" / f"{name}.json").read_text())
    config = trace["config"]
    layers, pathways = list(config["layers"]), list(config["pathways"])
    wiring = wire(machine_of(config), config["symbols"])
    codes = [np.float32([trace["codebook"][q][s] for s in config["symbols"]]) for q in layers]
    assert trace["episodes"]
    for episode in trace["episodes"]:
        engine = NeuralEngine(wiring, codes)
        for pathway, weights in trace["initial_weights"].items():
            np.testing.assert_allclose(engine.weights[pathways.index(pathway)], weights, atol=1e-4)
        for tick in episode["ticks"]:
            if tick["input"] is not None:
                engine.write(layers.index(config["input_layer"]), tick["input"])
            recall = tuple(pathways.index(tick["recall"][layer]) for layer in layers)
            engine.tick(Gates(recall, tuple(map(pathways.index, tick["learn"]))))
            for q, layer in enumerate(layers):
                np.testing.assert_allclose(
                    engine.activity[q], tick["activity"][layer], atol=1e-4, rtol=0
                )
                assert engine.read(q) == tick["decoded"][layer]
        for pathway, weights in episode["final_weights"].items():
            np.testing.assert_allclose(engine.weights[pathways.index(pathway)], weights, atol=1e-4)
