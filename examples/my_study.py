"""A complete study: how does the heuristic in my_heuristic.py compare with the paper's, and at which temperature?

Run `python examples/my_study.py`, then open my-study/report.html. Run it again, and only what has changed is redone.
"""

from pathlib import Path

import bayesat

problems = {}
for skewness in (0.1, 0.5, 0.9):
    for number in range(4):
        network = bayesat.random_network(30, parents=3, skewness=skewness, seed=number)
        [evidence] = bayesat.sample_evidence(network, observe=0.1, seed=number)
        problems[f"skew {skewness}/{number}"] = bayesat.MPE(network, evidence)

mine = Path(__file__).with_name("my_heuristic.py")
solvers = [f"{mine}:anneal:temperature=2,20", "ant", "forward-sampling", "tabu"]
study = bayesat.compare(problems, solvers, evaluations=1000, seeds=2, output="my-study")
print(study)

runs = study.frame()
runs["group"] = runs["instance"].str.partition("/")[0]
print("\nMean gap by skewness")
print(runs.pivot_table("gap", index="solver", columns="group").round(2))
