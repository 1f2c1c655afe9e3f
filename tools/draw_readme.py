"""Draw the README's picture: the default's answers, above those of normal components alone."""

from pathlib import Path

import matplotlib.pyplot as plt

import mixtest as mt

SAMPLES = {
    "length of Old Faithful's eruptions, minutes": mt.datasets.load("faithful_eruptions"),
    "incomes simulated from one lognormal, thousands": mt.Mixture(
        "lognormal", scale=30, shape=0.6
    ).sample(1000, rng=0),
}
FAMILIES = {"The default": None, 'With family="normal"': "normal"}

figure, axes = plt.subplots(2, 2, figsize=(10, 4), sharex="col", sharey="col", layout="constrained")
for column, (label, x) in zip(axes.T, SAMPLES.items(), strict=True):
    for ax, (title, family) in zip(column, FAMILIES.items(), strict=True):
        mt.select_order(x, family=family, rng=0).fit.plot(ax)
        ax.get_legend().remove()
        ax.set(title=f"{title}: {ax.get_title()}", xlabel="", ylabel="", yticks=[])
    column[-1].set_xlabel(label)
figure.savefig(Path(__file__).parents[1] / "docs" / "groups.png", dpi=100)
