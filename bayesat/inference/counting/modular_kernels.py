"""The kernels of the compiled search with components. A number is a row of residues, one for each modulus.

A *part* is a row of words: a mask of unassigned variables, then one of unsatisfied clauses. The literals of variable
v are 2v for false and 2v + 1 for true.
"""

from typing import NamedTuple

import numpy as np

from bayesat.inference.counting.words import ones, trailing_zeros, without_lowest
from bayesat.jit import lean, lean_kernel

#: The columns of `Stack.frames`: the frame's part, the literal to try next, the branches left, and the range of the
#: parts that the current branch has still to count.
PART, LITERAL, LEFT, NEXT, END = range(5)
#: The entries of `Stack.status`.
DEPTH, STORED = range(2)


class Matrix(NamedTuple):
    #: The words of a part that hold variables.
    variable_words: int
    #: [literal]: the clauses that it satisfies, laid out as a part.
    satisfies: np.ndarray
    #: [clause, numbered by its bit in a part]: its variables.
    scopes: np.ndarray
    #: [variable]: added to its score for branching.
    priority: np.ndarray
    moduli: np.ndarray
    #: [literal], and [variable] for both its literals together.
    weights: np.ndarray
    totals: np.ndarray


class Stack(NamedTuple):
    frames: np.ndarray
    #: [depth]: the weight of the finished branches, and of what is counted so far in the current one.
    sums: np.ndarray
    products: np.ndarray
    parts: np.ndarray
    #: Room for two parts, and for the literals that are waiting to be set.
    rest: np.ndarray
    fresh: np.ndarray
    queue: np.ndarray
    status: np.ndarray


@lean_kernel
def advance(matrix: Matrix, stack: Stack, cache: np.ndarray, steps: int) -> bool:
    """Gives whether the count is finished, in `sums[0]`. A row of the cache is a part, in full, and then its weight."""
    frames, sums, products, parts, moduli = stack.frames, stack.sums, stack.products, stack.parts, matrix.moduli
    width = parts.shape[1]
    for _ in range(steps):
        depth = stack.status[DEPTH]
        if frames[depth, NEXT] < frames[depth, END] and not _is_zero(products, depth):
            part = frames[depth, NEXT]
            frames[depth, NEXT] += 1
            slot = _slot(parts, part, width, len(cache))
            if _holds(cache, slot, parts, part):
                _multiply(products, depth, cache, slot, width, moduli)
            else:
                _enter(matrix, stack, depth + 1, part)
            continue
        for place in range(len(moduli)):
            total = sums[depth, place] + products[depth, place]
            sums[depth, place] = total - moduli[place] if total >= moduli[place] else total
        if frames[depth, LEFT]:
            _branch(matrix, stack, depth)
            continue
        if depth == 0:
            return True
        slot = _slot(parts, frames[depth, PART], width, len(cache))
        for word in range(width):
            cache[slot, word] = parts[frames[depth, PART], word]
        for place in range(len(moduli)):
            cache[slot, width + place] = sums[depth, place]
        _multiply(products, depth - 1, sums, depth, 0, moduli)
        stack.status[DEPTH] -= 1
        stack.status[STORED] += 1
    return False


@lean_kernel
def rehash(old: np.ndarray, new: np.ndarray, width: int) -> None:
    for row in range(len(old)):
        slot = _slot(old, row, width, len(new))
        for word in range(old.shape[1]):
            new[slot, word] = old[row, word]


@lean
def _slot(rows: np.ndarray, row: int, width: int, size: int) -> int:
    mixed = 0
    for word in range(width):
        mixed = (mixed ^ rows[row, word]) * 0x1E3779B97F4A7C15
        mixed ^= mixed >> 32 & 0xFFFFFFFF
    return (mixed * 0x1E3779B97F4A7C15 >> 32) & (size - 1)


@lean
def _holds(cache: np.ndarray, slot: int, parts: np.ndarray, part: int) -> bool:
    difference = 0
    for word in range(parts.shape[1]):
        difference |= cache[slot, word] ^ parts[part, word]
    return difference == 0


@lean
def _is_zero(numbers: np.ndarray, row: int) -> bool:
    residues = 0
    for place in range(numbers.shape[1]):
        residues |= numbers[row, place]
    return residues == 0


@lean
def _multiply(numbers: np.ndarray, row: int, factors: np.ndarray, other: int, offset: int, moduli: np.ndarray) -> None:
    for place in range(len(moduli)):
        product = numbers[row, place] * factors[other, offset + place]
        numbers[row, place] = product if product < moduli[place] else np.uint64(product) % np.uint64(moduli[place])


@lean
def _enter(matrix: Matrix, stack: Stack, depth: int, part: int) -> None:
    """Open a frame that branches on the part's busiest variable. Clauses with two literals left count extra."""
    parts, short, first = stack.parts, stack.fresh, matrix.variable_words
    for word in range(first, len(short)):
        clauses, short[word] = parts[part, word], 0
        while clauses:
            bit, length = trailing_zeros(clauses), 0
            for other in range(first):
                length += ones(matrix.scopes[64 * word + bit, other] & parts[part, other])
            short[word] |= (length == 2) << bit
            clauses = without_lowest(clauses)
    best, best_score = 0, -1.0
    for other in range(first):
        variables = parts[part, other]
        while variables:
            variable, count = 64 * other + trailing_zeros(variables), 0
            for word in range(first, len(short)):
                mentions = matrix.satisfies[2 * variable, word] | matrix.satisfies[2 * variable + 1, word]
                count += 2 * ones(mentions & parts[part, word]) + ones(mentions & short[word])
            if count + matrix.priority[variable] > best_score:
                best, best_score = variable, count + matrix.priority[variable]
            variables = without_lowest(variables)
    frames = stack.frames
    frames[depth, PART], frames[depth, LITERAL], frames[depth, LEFT] = part, 2 * best, 2
    frames[depth, NEXT] = frames[depth, END] = 0
    for place in range(len(matrix.moduli)):
        stack.sums[depth, place] = stack.products[depth, place] = 0
    stack.status[DEPTH] = depth


@lean
def _branch(matrix: Matrix, stack: Stack, depth: int) -> None:
    frames = stack.frames
    for word in range(len(stack.rest)):
        stack.rest[word] = stack.parts[frames[depth, PART], word]
    for place in range(len(matrix.moduli)):
        stack.products[depth, place] = 1
    frames[depth, NEXT] = frames[depth, END] = frames[depth - 1, END] if depth else 1
    if depth == 0 or _propagate(matrix, stack, depth, frames[depth, LITERAL]):
        _split(matrix, stack, depth)
    else:
        for place in range(len(matrix.moduli)):
            stack.products[depth, place] = 0
    frames[depth, LITERAL] ^= 1
    frames[depth, LEFT] -= 1


@lean
def _propagate(matrix: Matrix, stack: Stack, depth: int, decision: int) -> bool:
    """Set the literal in `rest`, and all that it forces. Gives whether every clause can still be satisfied."""
    rest, queue, satisfies, first = stack.rest, stack.queue, matrix.satisfies, matrix.variable_words
    queue[0], waiting, consistent = decision, 1, True
    while waiting and consistent:
        waiting -= 1
        literal = queue[waiting]
        home, bit = literal >> 7, 1 << (literal >> 1 & 63)
        if not rest[home] & bit:
            continue
        rest[home] ^= bit
        _multiply(stack.products, depth, matrix.weights, literal, 0, matrix.moduli)
        for word in range(first, len(rest)):
            rest[word] &= ~satisfies[literal, word]
            shortened = rest[word] & satisfies[literal ^ 1, word]
            while shortened:
                place, length, last = trailing_zeros(shortened), 0, 0
                for other in range(first):
                    left = matrix.scopes[64 * word + place, other] & rest[other]
                    length += ones(left)
                    last = 64 * other + trailing_zeros(left) if left else last
                consistent &= length > 0
                if length == 1:
                    queue[waiting] = 2 * last + (satisfies[2 * last + 1, word] >> place & 1)
                    waiting += 1
                shortened = without_lowest(shortened)
    return consistent


@lean
def _split(matrix: Matrix, stack: Stack, depth: int) -> None:
    """Move the components of `rest` onto the stack of parts. A variable that no clause mentions is counted at once."""
    rest, parts, queue, first = stack.rest, stack.parts, stack.queue, matrix.variable_words
    for home in range(first):
        while rest[home]:
            part, seed = stack.frames[depth, END], trailing_zeros(rest[home])
            for word in range(len(rest)):
                parts[part, word] = 0
            parts[part, home] = 1 << seed
            rest[home] ^= 1 << seed
            queue[0], waiting, reached = 64 * home + seed, 1, 0
            while waiting:
                waiting -= 1
                variable = queue[waiting]
                for word in range(first, len(rest)):
                    clauses = rest[word] & (
                        matrix.satisfies[2 * variable, word] | matrix.satisfies[2 * variable + 1, word]
                    )
                    rest[word] ^= clauses
                    parts[part, word] |= clauses
                    reached |= clauses
                    while clauses:
                        clause = 64 * word + trailing_zeros(clauses)
                        for other in range(first):
                            found = matrix.scopes[clause, other] & rest[other]
                            rest[other] ^= found
                            parts[part, other] |= found
                            while found:
                                queue[waiting] = 64 * other + trailing_zeros(found)
                                waiting += 1
                                found = without_lowest(found)
                        clauses = without_lowest(clauses)
            if reached:
                stack.frames[depth, END] += 1
            else:
                _multiply(stack.products, depth, matrix.totals, 64 * home + seed, 0, matrix.moduli)
