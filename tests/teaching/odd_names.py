"""An instance whose names are markup in one format or another."""

import json

import bayesat

NAMES = ["<b>", "a_b", "50%", '</script>$x$ {é}雨\\n"&amp;']


def odd_walkthrough():
    first, second, third, fourth = map(json.dumps, NAMES)
    formula = bayesat.Formula.parse(f"({first} | {second}) & ({third} -> {fourth})")
    return bayesat.explain("e-majsat-to-mre", formula, exists=NAMES[:2])
