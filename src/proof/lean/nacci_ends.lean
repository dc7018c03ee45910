def weight (i : Nat) : Nat := if i ≤ 1 then 4 else 2 * i + 3

def heft (pieces : List Nat) : Nat := (pieces.map weight).sum

theorem weight_le_heft {i : Nat} {pieces : List Nat} (h : i ∈ pieces) : weight i ≤ heft pieces := by
  rw [heft, ((List.perm_cons_erase h).map weight).sum_nat]; simp

theorem c_pos : 1 ≤ c := by decide
theorem k_pos : 1 ≤ k := by decide

theorem mem_each {first count i : Nat} (h : first ≤ i ∧ i < first + count) : i ∈ each first count := by
  have := c_pos
  simp [each]; omega

theorem moves_drop {i : Nat} {m : Move} (h : m ∈ moves i) : i ∈ m.takes ∧ heft m.gives < heft m.takes := by
  have := c_pos
  have := k_pos
  have many : weight i ≤ c * weight i := Nat.le_mul_of_pos_left _ c_pos
  simp only [moves, when, List.mem_append, List.mem_ite_nil_right, List.mem_singleton] at h
  rcases h with (((⟨h, rfl⟩ | ⟨h, rfl⟩) | ⟨h, rfl⟩) | ⟨h, rfl⟩) | ⟨h, rfl⟩
  · have has : i ∈ each 1 i := mem_each (by omega)
    have := weight_le_heft has
    simp [has, heft] at *; grind [weight]
  · have has : i ∈ each (i - k) (k + 1) := mem_each (by omega)
    have other : i - k ∈ (each (i - k) (k + 1)).erase i := (List.mem_erase_of_ne (by omega)).2 (mem_each (by omega))
    have := weight_le_heft other
    have := ((List.perm_cons_erase has).map weight).sum_nat
    simp [has, heft] at *; grind [weight]
  · simp [heft, Nat.add_mul]; grind [weight]
  · simp [heft, Nat.add_mul]; grind [weight]
  · have : c * weight (i - k - 1) ≤ c * weight i - c * 4 := by
      rw [← Nat.mul_sub]; exact Nat.mul_le_mul_left _ (by grind [weight])
    have : c * 4 ≤ c * weight i := Nat.mul_le_mul_left _ (by grind [weight])
    have : weight (i + 1) = weight i + 2 := by grind [weight]
    simp [heft, Nat.add_mul]; omega

theorem lastResorts_drop {m : Move} (h : m ∈ lastResorts) : heft m.gives < heft m.takes := by
  simp [lastResorts] at h
