"""Recovers the Hamiltonian of the Sun and the Earth in SI units, out of 92 candidate terms.

Its coefficients run from 2.5e-31 to 7.9e44, so no threshold could tell the true terms from the others.
"""

import numpy as np

import fastsindy as fs

GRAVITY, SUN, EARTH, ORBIT = 6.674e-11, 1.989e30, 5.972e24, 1.496e11
NAMES = ["xs", "ys", "xe", "ye", "pxs", "pys", "pxe", "pye"]
DISTANCE = "sqrt((xe - xs)**2 + (ye - ys)**2)"

# States of the two bodies in a plane, with the Earth between 0.7 and 1.3 times its usual distance.
random = np.random.default_rng(0)
count = 2000
angle, radius = random.uniform(0, 2 * np.pi, (count, 1)), ORBIT * random.uniform(0.7, 1.3, (count, 1))
apart = radius * np.hstack([np.cos(angle), np.sin(angle)])
sun = 1e9 * random.standard_normal((count, 2))
momenta = EARTH * 3e4 * random.standard_normal((count, 4))
states = np.hstack([sun, sun + apart, momenta])
pull = GRAVITY * SUN * EARTH * apart / radius**3
derivatives = np.hstack([momenta / [SUN, SUN, EARTH, EARTH], pull, -pull])

library = (
    fs.PolynomialLibrary(2)
    + fs.PolynomialLibrary(3).on(*NAMES[:4])
    + fs.PolynomialLibrary(3).on(*NAMES[4:])
    + fs.TermLibrary(*(f"1/{DISTANCE}**{power}" for power in range(2, 7)))
    + fs.TermLibrary(f"1/{DISTANCE}", DISTANCE, f"log({DISTANCE})")
)
model = fs.HamiltonianSINDy(library).fit(states, x_dot=derivatives, feature_names=NAMES)
model.print()

found = model.coefficients()[model.coefficients() != 0]
true = np.array([0.5 / SUN, 0.5 / SUN, 0.5 / EARTH, 0.5 / EARTH, -GRAVITY * SUN * EARTH])
print(f"{len(found)} of {len(model.coefficients())} terms, to {np.abs(found / true - 1).max():.0e}.")

momentum = EARTH * np.sqrt(GRAVITY * SUN / ORBIT)
days = 86_400.0 * np.arange(200_001)
energy = model.hamiltonian(model.simulate([0, 0, ORBIT, 0, 0, -momentum, 0, momentum], days))
print(f"Over {len(days) - 1:,} days, the energy strays by {np.abs(energy / energy[0] - 1).max():.0e}.")
