def weight (i : Nat) : Nat :=
  if i ≤ 2 then 12 else if i = 3 then 15 else if i ≤ 6 then i + 13 else i + 12

def heft (pieces : List Nat) : Nat := (pieces.map weight).sum

theorem moves_drop {i : Nat} {m : Move} (h : m ∈ moves i) : i ∈ m.takes ∧ heft m.gives < heft m.takes := by
  by_cases small : i < 12
  · exact (by decide : ∀ i < 12, ∀ m ∈ moves i, i ∈ m.takes ∧ heft m.gives < heft m.takes) i small m h
  have large (j : Nat) (_ : 7 ≤ j) : weight j = j + 12 := by grind [weight]
  simp (disch := omega) only [moves, when, if_pos, if_neg] at h
  simp at h
  rcases h with rfl | rfl | rfl | rfl <;> simp (disch := omega) [heft, large] <;> omega

theorem lastResorts_drop {m : Move} (h : m ∈ lastResorts) : heft m.gives < heft m.takes :=
  (by decide : ∀ m ∈ lastResorts, heft m.gives < heft m.takes) m h
