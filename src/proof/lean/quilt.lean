/-- The moves whose smallest piece is S(i). The terms are 1, 2, 3, 4, 5, 7, 9, 12, ... -/
def moves (i : Nat) : List Move :=
  when (i = 1) [[1, 2] ⟶ [3], [1, 3] ⟶ [4], [1, 1] ⟶ [2]] ++
  when (2 ≤ i) [[i, i + 1] ⟶ [i + 3], [i, i + 4] ⟶ [i + 5]] ++
  when (i = 2) [[2, 2] ⟶ [4]] ++
  when (i = 3) [[3, 3] ⟶ [2, 4]] ++
  when (i = 4) [[4, 4] ⟶ [1, 6], [4, 4] ⟶ [3, 5]] ++
  when (i = 5) [[5, 5] ⟶ [1, 7]] ++
  when (i = 6) [[6, 6] ⟶ [2, 8], [6, 6] ⟶ [5, 7], [6, 9] ⟶ [2, 10]] ++
  when (1 ≤ i ∧ i ≤ 2) [[i, i + 3] ⟶ [i + 4]] ++
  when (3 ≤ i ∧ i ≤ 5) [[i, i + 3] ⟶ [1, i + 4]] ++
  when (7 ≤ i) [[i, i] ⟶ [i - 5, i + 2], [i, i + 3] ⟶ [i - 5, i + 4]]

def lastResorts : List Move := [[1, 5] ⟶ [2, 4]]
