/-- `c` pieces of each of the `count` terms from S(first) up. -/
def each (first count : Nat) : List Nat := (List.range' first count).flatMap (List.replicate c)

/-- The moves that make S(i+1). -/
def moves (i : Nat) : List Move :=
  when (1 ≤ i ∧ i ≤ k) [1 :: each 1 i ⟶ [i + 1]] ++
  when (k < i)         [each (i - k) (k + 1) ⟶ [i + 1]] ++
  when (2 ≤ i ∧ i ≤ k) [List.replicate (c + 1) i ⟶ [i + 1]] ++
  when (i = k + 1)     [List.replicate (c + 1) i ⟶ [i + 1, 1]] ++
  when (k + 1 < i)     [List.replicate (c + 1) i ⟶ (i + 1) :: List.replicate c (i - k - 1)]

def lastResorts : List Move := []
