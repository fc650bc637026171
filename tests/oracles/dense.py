"""A compiled network's tick as the equations have it: dense, in float64, with nothing left out.

Every unit is evaluated, and every layer recalls, in every tick. It reads only `Network.arrays()`.
"""

import numpy as np

RHO, (ADVANCE, EMIT, HALT, RECALL, LEARN) = 0.99, range(1, 6)


def dense(arrays, name, rows, columns):
    values = arrays[f"{name}.values"]
    matrix = np.zeros((rows, columns, *values.shape[1:]))
    np.add.at(matrix, (arrays[f"{name}.sources"], arrays[f"{name}.targets"]), values)
    return matrix


class DenseNetwork:
    def __init__(self, arrays):
        self.a = a = {k: v.astype(float) if v.dtype.kind == "f" else v for k, v in arrays.items()}
        units, gates, layers = len(a["bias"]), len(a["readout_bias"]), len(a["start"])
        self.recurrent = dense(a, "recurrent", units, units)
        self.readout = dense(a, "readout", units, gates)
        self.observe = dense(a, "observe", layers, units).swapaxes(0, 1)

    def run(self, words):
        """After each tick: the units, the layers, the memory, and the output if there is one."""
        a, read = self.a, 0
        v, data = a["start"].copy(), a["ports.data"]
        h = np.where(np.arange(len(a["bias"])) == 0, 1.0, -1.0)
        memory = np.zeros((a["banks"][0], *a["constants"].shape[1:]))
        memory[: len(a["constants"])] = a["constants"]
        v[a["ports.input"]] = a["codes"][words[0]]
        while True:
            h = np.tanh((h + 1) / 2 @ self.recurrent + np.tensordot(self.observe, v) + a["bias"])
            g = (h + 1) / 2 @ self.readout + a["readout_bias"] > 0  # Eq. 6 and 7
            drive, recalling, x = v @ a["matrices"][0], [], v[a["ports.address"][0]]
            for q, r, matrix, _, _ in a["pathways"][g[a["pathways"][:, 3:]].all(axis=1)]:
                drive[q] = v[r] @ a["matrices"][matrix]  # Eq. 2
                recalling.append(q)
            for bank, weights in enumerate(memory):
                gates = [row[bank // 10**k % 10] for k, row in enumerate(a["selectors"])]
                if g[[RECALL, *gates]].all():
                    drive[data] = (x @ weights).reshape(len(data), -1)
                    recalling += list(data)
                if g[[LEARN, *gates]].all():  # Eq. 3 and 5
                    wanted = v[data].ravel() * np.arctanh(RHO) / RHO
                    weights += np.outer(x, wanted - x @ weights) / (len(x) * RHO**2)
            assert len(recalling) == len(set(recalling)), "a layer recalls from one pathway"
            v, read = np.tanh(drive), read + g[ADVANCE]
            v[a["ports.input"]] = a["codes"][words[min(read, len(words) - 1)]]  # Eq. 4
            digits = (v[[*a["ports.kind"], *a["ports.output"]]] @ a["codes"].T).argmax(axis=1)
            yield h, v, memory, [digits.tolist()] if g[EMIT] else []
            if g[HALT]:
                return
