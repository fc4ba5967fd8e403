"""One sneeze, three culprits: why MPE, marginal MAP and MRE explain the same evidence differently."""

from itertools import product
from math import prod

from bayesat import MPE, MRE, MarginalMAP, Network, Node, solve

#: Each cause's prior, and the chance that it brings on a sneeze by itself.
CAUSES = {"cold": (0.3, 0.25), "allergy": (0.08, 0.5), "pepper": (0.02, 0.99)}
LEAK = 0.001


def sneezing_network() -> Network:
    nodes = [Node(name, ["yes", "no"], [prior, 1 - prior]) for name, (prior, _) in CAUSES.items()]
    viruses = {"yes": [0.25, 0.25, 0.25, 0.25, 0], "no": [0, 0, 0, 0, 1]}
    nodes.append(Node("virus", ["rhino", "corona", "adeno", "entero", "none"], viruses, ["cold"]))
    rows = []
    for present in product((True, False), repeat=len(CAUSES)):
        spared = (1 - LEAK) * prod(1 - power for (_, power), on in zip(CAUSES.values(), present, strict=True) if on)
        rows.append([1 - spared, spared])
    return Network([*nodes, Node("sneeze", ["yes", "no"], rows, list(CAUSES))], name="sneezing")


def spelled(assignment: dict[str, str]) -> str:
    return ", ".join(f"{name}={state}" for name, state in assignment.items() if name != "sneeze")


network, evidence = sneezing_network(), {"sneeze": "yes"}

mpe = solve(MPE(network, evidence))
print(f"MPE           {spelled(mpe.assignment)}  (P(x, e) = {mpe.probability:.4f})")
print("  It sets every variable, so a cold must name its virus, and keeps only a quarter of its probability.\n")

marginal = solve(MarginalMAP(network, evidence, CAUSES))
print(f"Marginal MAP  {spelled(marginal.assignment)}  (posterior {marginal.details['posterior']:.2f})")
print("  It sums over the viruses, and the common cause wins. It must still rule on every cause.\n")

mre = solve(MRE(network, evidence, CAUSES), top=3)
print(f"MRE           {spelled(mre.assignment)}  (GBF {mre.value:.2f})")
print("  It asks what makes the sneeze likeliest against its alternatives, and leaves out what adds nothing:")
for row in mre.top:
    prior, posterior = row.details["prior"], row.details["posterior"]
    print(f"    {spelled(row.assignment):24} GBF {row.value:5.2f}   prior {prior:.3f}   posterior {posterior:.3f}")
