"""Polynomial systems for the recovery benchmark, most of them chaotic, with their customary constants."""

import re
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.integrate import odeint
from scipy.signal import welch
from sklearn.preprocessing import PolynomialFeatures

Array = NDArray[np.float64]
STATES = "xyzwv"

# A start, and the right-hand sides of x', y'... A term is a sign, a number and a letter for each factor.
SYSTEMS = {
    "Arneodo": ((0.2, 0.2, -0.7), "y; z; 5.5x -3.5y -z -xxx"),
    "Brusselator": ((1, 1), "1 -4x +xxy; 3x -xxy"),
    "Burke-Shaw": ((0.6, 0, 0), "-10x -10y; -y -10xz; 13 +10xy"),
    "Chen-Lee": ((1, 1, 1), "5x -yz; -10y +xz; -3.8z +0.3333xy"),
    "Chua, cubic": ((0.1, 0, 0), "1.43x +10y -10xxx; x -y +z; -16y"),
    "Dadras": ((1, 1, 1), "-3x +y +2.7yz; 1.7y +z -xz; -9z +2xy"),
    "Duffing, coupled": ((1, 0, 0, 0.8), "z; w; -x +0.5y -xxx; 0.5x -2y -yyy"),
    "Finance": ((1, 2, 0.5), "-0.9x +z +xy; 1 -0.2y -xx; -x -1.2z"),
    "Guckenheimer-Holmes": ((0.5, 0.3, 0.1), "0.4x -20.25y +3xz +1.6xxz +1.6yyz;"
                            "20.25x +0.4y +3yz; 1.7 -0.44xx -0.44yy -zz -0.4zzz"),
    "Halvorsen": ((-5, 0, 0), "-1.4x -4y -4z -yy; -4x -1.4y -4z -zz; -4x -4y -1.4z -xx"),
    "Hyper Cai": ((1, 1, 1, 1), "-27.5x +27.5y; 3x +19.3y +w -xz; -2.9z +yy; -3.3x"),
    "Hyper Lorenz": ((1, 1, 1, 1), "-10x +10y +w; 28x -y -xz; -2.667z +xy; 1.1w -xz"),
    "Hyper Pang": ((1, 1, 1, 1), "-36x +36y; 20y +w -xz; -3z +xy; -2x -2y"),
    "Hyper Xu": ((1, 1, 1, 1), "-10x +10y +w; 40x +16xz; -2.5z -xy; -2y +xz"),
    "Liu-Chen": ((1, 1, 1), "0.4x -yz; -12y +xz; -5z +xy"),
    "Lorenz 96": ((8.1, 8, 8, 8, 8), "8 -x +yv -wv; 8 -y +xz -xv; 8 -z +yw -xy; 8 -w +zv -yz; 8 -v +xw -zw"),
    "Lorenz-Stenflo": ((1, 1, 1, 1), "-2x +2y +1.5w; 26x -y -xz; -0.7z +xy; -x -2w"),
    "Lotka-Volterra": ((2, 0.5), "x -0.5xy; -y +0.3xy"),
    "Newton-Leipnik": ((0.349, 0, -0.16), "-0.4x +y +10yz; -x -0.4y +5xz; 0.175z -5xy"),
    "Qi-Chen": ((1, 1, 1), "-38x +38y +yz; 80x +y -xz; -2.666z +xy"),
    "Rayleigh-Benard": ((1, 1, 1), "-30x +30y; 18y -xz; -5z +xy"),
    "Rossler": ((1, 1, 0), "-y -z; x +0.2y; 0.2 -5.7z +xz"),
    "Sakarya": ((1, -1, 1), "-x +y +yz; -x -y +0.4xz; z -0.3xy"),
    "Sprott C": ((0.05, 0.05, 0.05), "yz; x -y; 1 -xx"),
    "Sprott E": ((0.05, 0.05, 0.05), "yz; -y +xx; 1 -4x"),
    "Sprott G": ((0.05, 0.05, 0.05), "0.4x +z; -y +xz; -x +y"),
    "Sprott I": ((0.05, 0.05, 0.05), "-0.2y; x +z; x -z +yy"),
    "Sprott jerk": ((0.02, 0, 0), "y; z; -x -2.017z +yy"),
    "Sprott L": ((0.05, 0.05, 0.05), "y +3.9z; -y +0.9xx; 1 -x"),
    "Sprott N": ((0.05, 0.05, 0.05), "-2y; x +zz; 1 +y -2z"),
    "Sprott P": ((0.05, 0.05, 0.05), "2.7y +z; -x +yy; x +y"),
    "Sprott R": ((0.05, 0.05, 0.05), "0.9 -y; 0.4 +z; -z +xy"),
    "Sprott torus": ((2, 0, 0), "y +2xy +xz; 1 -2xx +yz; x -xx -yy"),
    "Vallis": ((1, 1, 1), "-3x +102y; -y +xz; 1 -z -xy"),
    "Van der Pol": ((2, 0), "y; -x +1.5y -1.5xxy"),
}  # fmt: skip


class System(NamedTuple):
    powers: NDArray[np.int_]  # (terms, states): every monomial up to the third degree
    coefficients: Array  # (states, terms)

    @classmethod
    def parse(cls, text: str) -> "System":
        equations = text.split(";")
        powers = PolynomialFeatures(3).fit(np.zeros((1, len(equations)))).powers_
        coefficients = np.zeros((len(equations), len(powers)))
        for row, equation in zip(coefficients, equations, strict=True):
            for term in equation.split():
                number = re.sub("[a-z]", "", term)
                wanted = [term.count(state) for state in STATES[: len(equations)]]
                row[(powers == wanted).all(axis=1)] = float(number if number.strip("+-") else number + "1")
        return cls(powers, coefficients)

    def path(self, start: Array, step: float, samples: int) -> Array:
        used = self.coefficients.any(axis=0)
        powers, coefficients = self.powers[used], self.coefficients[:, used]

        def field(x: Array, _: float) -> Array:
            return np.asarray(coefficients @ np.prod(x**powers, axis=1))

        return np.asarray(
            odeint(field, start, step * np.arange(samples), rtol=1e-11, atol=1e-12, mxstep=10**5)
        )


def on_attractor(name: str) -> tuple[System, Array, float]:
    """The system, a state after its transient, and its period: that of the mean frequency of its motion."""
    start, text = SYSTEMS[name]
    system = System.parse(text)
    step = 2 / np.abs(system.coefficients).max() ** 0.8 / 8
    x = system.path(np.array(start, dtype=float), step, 3000)[1000:]
    frequencies, power = welch(x / x.std(axis=0), 1 / step, nperseg=1000, axis=0)
    return system, x[-1], float(power.sum() / (frequencies @ power).sum())
