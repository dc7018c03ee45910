def bag (pieces : List Nat) : Position := fun i => pieces.count i

theorem split_off : ∀ {part pieces : List Nat}, (∀ i, part.count i ≤ pieces.count i) →
    ∃ rest, pieces.Perm (part ++ rest)
  | [], pieces, _ => ⟨pieces, .refl _⟩
  | piece :: part, pieces, h => by
    have has : piece ∈ pieces := List.count_pos_iff.1 (by have := h piece; simp at this; omega)
    have ⟨rest, perm⟩ := split_off (part := part) (pieces := pieces.erase piece) (by intro i; have := h i; grind)
    exact ⟨rest, (List.perm_cons_erase has).trans (perm.cons _)⟩

theorem turn_drops {pieces : List Nat} {q : Position} (turn : Turn (bag pieces) q) :
    ∃ after, q = bag after ∧ heft after < heft pieces := by
  have ⟨m, leads, drops⟩ : ∃ m : Move, m.Leads (bag pieces) q ∧ heft m.gives < heft m.takes := by
    rcases turn with ⟨_, m, h, leads⟩ | ⟨_, m, h, leads⟩
    · exact ⟨m, leads, (moves_drop h).2⟩
    · exact ⟨m, leads, lastResorts_drop h⟩
  have ⟨rest, perm⟩ := split_off fun i => (leads i).1
  refine ⟨m.gives ++ rest, funext fun i => ?_, ?_⟩
  · have := perm.count_eq i
    have := (leads i).2
    simp [bag] at *; omega
  · have := (perm.map weight).sum_nat
    simp [heft] at *; omega

def Team.others (team : Team) : Team := fun turn => !team turn

/-- Play ends, so a team or the other seats can force a win. -/
theorem one_wins (pieces : List Nat) (team : Team) : Wins team (bag pieces) ∨ Wins team.others (bag pieces) := by
  induction size : heft pieces using Nat.strongRecOn generalizing pieces team with | _ _ earlier
  have later (team : Team) (q) (turn : Turn (bag pieces) q) : Wins team q ∨ Wins team.others q := by
    obtain ⟨after, rfl, less⟩ := turn_drops turn
    exact earlier _ (size ▸ less) after team rfl
  by_cases over : ∀ q, ¬ Turn (bag pieces) q
  · by_cases last : team 0 = lastMoverWins
    · exact .inl (.over over last)
    · exact .inr (.over over (by grind [Team.others]))
  have ⟨_, turn⟩ : ∃ q, Turn (bag pieces) q := by grind
  cases mover : team 1
  · by_cases all : ∀ q, Turn (bag pieces) q → Wins team.next q
    · exact .inl (.theirs mover turn all)
    · have ⟨q, turn, wins⟩ : ∃ q, Turn (bag pieces) q ∧ Wins team.next.others q := by grind
      exact .inr (.ours (by simp [Team.others, mover]) turn wins)
  · by_cases all : ∀ q, Turn (bag pieces) q → Wins team.next.others q
    · exact .inr (.theirs (by simp [Team.others, mover]) turn all)
    · have ⟨q, turn, wins⟩ : ∃ q, Turn (bag pieces) q ∧ Wins team.next q := by grind
      exact .inl (.ours mover turn wins)

theorem not_both {team : Team} {p : Position} (wins : Wins team p) : ¬ Wins team.others p := by
  induction wins with
  | over over last => intro other; cases other <;> grind [Team.others]
  | ours mover turn _ later =>
    intro other
    cases other with
    | theirs _ _ all => exact later (all _ turn)
    | _ => grind [Team.others]
  | theirs mover turn _ later =>
    intro other
    cases other with
    | ours _ turn wins => exact later _ turn wins
    | _ => grind [Team.others]

/-- In normal play a team is never worse off for another member. -/
theorem larger_wins (normal : lastMoverWins = true) {team : Team} {p : Position} (wins : Wins team p) :
    ∀ larger : Team, (∀ turn, team turn = true → larger turn = true) → Wins larger p := by
  induction wins with
  | over over last => exact fun _ has => .over over (by grind)
  | ours mover turn _ later => exact fun _ has => .ours (has _ mover) turn (later _ fun _ => has _)
  | theirs _ turn _ later =>
    intro larger has
    cases mover : larger 1
    · exact .theirs mover turn fun _ turn => later _ turn _ fun _ => has _
    · exact .ours mover turn (later _ turn _ fun _ => has _)

/-! ## Positions with any number of further ones -/

structure Place where
  ones : Nat
  others : List Nat

def Place.plus (a : Place) (extra : Nat) : Position := fun i => a.others.count i + if i = 1 then a.ones + extra else 0

theorem Place.is_bag (a : Place) (extra : Nat) : a.plus extra = bag (a.others ++ List.replicate (a.ones + extra) 1) := by
  funext i; grind [Place.plus, bag]

/-- Each move that takes a term of `a`, or a one, by the number that `moves` has it under. -/
def Place.candidates (a : Place) : List Move := (1 :: a.others).eraseDups.flatMap moves

def Place.leads (a : Place) (m : Move) (b : Place) : Bool :=
  (1 :: (a.others ++ b.others ++ m.takes ++ m.gives)).eraseDups.all fun i =>
    m.takes.count i ≤ a.plus 0 i && b.plus 0 i == a.plus 0 i - m.takes.count i + m.gives.count i

/-- `a` lacks a piece for `m` that is no one. -/
def Place.lacks (a : Place) (m : Move) : Bool := m.takes.eraseDups.any fun i => i != 1 && a.plus 0 i < m.takes.count i

theorem Place.leads_plus {a b : Place} {m : Move} (h : a.leads m b = true) (extra : Nat) :
    m.Leads (a.plus extra) (b.plus extra) := by
  intro i
  simp only [Place.leads, List.all_eq_true, List.mem_eraseDups] at h
  by_cases named : i ∈ 1 :: (a.others ++ b.others ++ m.takes ++ m.gives)
  · have := h i named
    simp [Place.plus] at this ⊢; grind
  · simp at named; simp [Place.plus, named, List.count_eq_zero_of_not_mem]

def Place.reaches (a b : Place) : Bool := a.candidates.any (a.leads · b)

theorem Place.reaches_plus {a b : Place} (h : a.reaches b = true) (extra : Nat) :
    Ordinary (a.plus extra) (b.plus extra) := by
  simp only [Place.reaches, Place.candidates, List.any_eq_true, List.mem_flatMap] at h
  have ⟨m, ⟨i, _, has⟩, leads⟩ := h
  exact ⟨i, m, has, Place.leads_plus leads extra⟩

/-- `a` has a move, and however many ones it gets, each of its moves leads to one of the `children`. -/
def Place.closed (a : Place) (children : List Place) : Bool :=
  children.any a.reaches && a.candidates.all fun m => a.lacks m || children.any (a.leads m)

theorem Place.closed_plus {a : Place} {children : List Place} (h : a.closed children = true) {extra : Nat} {team : Team}
    (mover : team 1 = true) (wins : Wins team (a.plus extra)) : ∃ b ∈ children, Wins team.next (b.plus extra) := by
  simp only [Place.closed, Bool.and_eq_true, List.any_eq_true, List.all_eq_true, Bool.or_eq_true] at h
  have ⟨⟨_, _, reaches⟩, all⟩ := h
  have ordinary := Place.reaches_plus reaches extra
  cases wins with
  | over over _ => exact (over _ (.inl ordinary)).elim
  | theirs => grind
  | @ours _ _ q _ turn wins =>
    rcases turn with ⟨i, m, has, leads⟩ | ⟨none, _⟩
    · have present : i ∈ 1 :: a.others := by
        have := List.count_pos_iff.2 (moves_drop has).1
        have := (leads i).1
        have := @List.count_eq_zero_of_not_mem _ _ _ i a.others
        grind [Place.plus]
      rcases all m (List.mem_flatMap.2 ⟨i, List.mem_eraseDups.2 present, has⟩) with lacks | ⟨b, child, same⟩
      · have ⟨j, _, few⟩ := List.any_eq_true.1 lacks
        have := (leads j).1
        simp [Place.plus] at few this; grind
      · have : q = b.plus extra := funext fun j => by rw [(leads j).2, (Place.leads_plus same extra j).2]
        exact ⟨b, child, this ▸ wins⟩
    · exact (none _ ordinary).elim

/-! ## A checker, and why it is right -/

/-- That the seats whose bits are set can force a win from the place with this index. Bit 0 is the mover's. -/
structure Fact where
  place : Nat
  seats : Nat
deriving DecidableEq

def Fact.not (f : Fact) : Fact := ⟨f.place, f.seats ^^^ (2 ^ seating.length - 1)⟩

def everySeat (test : Nat → Bool) : Bool := (List.range seating.length).all test

theorem everySeat_mod {test : Nat → Bool} (h : everySeat test = true) (turn : Nat) :
    test (turn % seating.length) = true :=
  List.all_eq_true.1 h _ (List.mem_range.2 (Nat.mod_lt _ (by decide)))

/-- The bits `later` are the same seats as `seats`, a turn later. -/
def turned (seats later : Nat) : Bool := everySeat fun s => later.testBit s == seats.testBit ((s + 1) % seating.length)

theorem turned_next {seats later : Nat} (h : turned seats later = true) :
    (ofSeats seats.testBit).next = ofSeats later.testBit := by
  funext turn
  have := everySeat_mod h (turn + (seating.length - 1))
  simp only [beq_iff_eq, Nat.mod_add_mod] at this
  simp only [Team.next, ofSeats, this, Nat.add_right_comm]

theorem has_mover {seats : Nat} (h : seats.testBit 0 = true) : ofSeats seats.testBit 1 = true := by
  rwa [ofSeats, show (1 + (seating.length - 1)) % seating.length = 0 by decide]

inductive Reason
  | move (f child : Fact)
  | closed (f : Fact) (seats : Nat) (children : List Nat)
  | subset (f : Fact) (seats : Nat)
  | case (index : Nat)

structure Part where
  suppose : List Fact
  steps : List (Fact × Reason)

section
variable (place : Nat → Place)

def Fact.Holds (extra : Nat) (f : Fact) : Prop := Wins (ofSeats f.seats.testBit) ((place f.place).plus extra)

/-- The facts of which `reason` shows one to hold. -/
def clause (cases : List (List Fact)) : Reason → Option (List Fact)
  | .move f child =>
    if f.seats.testBit 0 && turned f.seats child.seats && (place f.place).reaches (place child.place)
    then some [child.not, f] else none
  | .closed f seats children =>
    if f.seats.testBit 0 && turned f.seats seats && (place f.place).closed (children.map place)
    then some (f.not :: children.map (⟨·, seats⟩)) else none
  | .subset f seats =>
    if lastMoverWins && everySeat fun s => !f.seats.testBit s || seats.testBit s
    then some [f.not, ⟨f.place, seats⟩] else none
  | .case index => cases[index]?

/-- All that is known after the steps, the latest first, if each follows. -/
def follow (cases : List (List Fact)) : List Fact → List (Fact × Reason) → Option (List Fact)
  | known, [] => some known
  | known, (f, reason) :: steps =>
    if (clause place cases reason).any (·.all fun g => g == f || known.contains g.not)
    then follow cases (f :: known) steps else none

def isAbsurd : List Fact → Bool
  | f :: known => known.contains f.not
  | [] => false

def check : List (List Fact) → List Fact → List Part → Bool
  | _, known, [] => isAbsurd known
  | cases, known, part :: parts =>
    match follow place cases (part.suppose ++ known) part.steps with
    | none => false
    | some after =>
      if part.suppose.isEmpty then check cases after parts
      else isAbsurd after && check (cases ++ [part.suppose.map Fact.not]) known parts

variable {place} {extra : Nat}

theorem holds_not (f : Fact) : f.not.Holds place extra ↔ ¬ f.Holds place extra := by
  have : ofSeats f.not.seats.testBit = (ofSeats f.seats.testBit).others := by
    funext turn
    simp [ofSeats, Team.others, Fact.not, Nat.mod_lt _ (show 0 < seating.length by decide)]
  rw [Fact.Holds, this, Fact.Holds, show f.not.place = f.place from rfl, Place.is_bag]
  exact ⟨fun others wins => not_both wins others, (one_wins _ _).resolve_left⟩

theorem clause_holds {cases : List (List Fact)} (earlier : ∀ facts ∈ cases, ∃ f ∈ facts, f.Holds place extra)
    {reason : Reason} {facts : List Fact} (h : clause place cases reason = some facts) :
    ∃ f ∈ facts, f.Holds place extra := by
  have either {f : Fact} {rest : List Fact} (h : f.Holds place extra → ∃ g ∈ rest, g.Holds place extra) :
      ∃ g ∈ f.not :: rest, g.Holds place extra := by
    have := @holds_not place extra f; grind
  cases reason <;> simp only [clause, Option.ite_none_right_eq_some, Bool.and_eq_true, Option.some.injEq] at h
  · obtain ⟨⟨⟨mover, next⟩, reaches⟩, rfl⟩ := h
    exact either fun wins => ⟨_, .head _,
      .ours (has_mover mover) (.inl (Place.reaches_plus reaches extra)) (turned_next next ▸ wins)⟩
  · obtain ⟨⟨⟨mover, next⟩, closed⟩, rfl⟩ := h
    refine either fun wins => ?_
    have ⟨_, child, wins⟩ := Place.closed_plus closed (has_mover mover) wins
    obtain ⟨index, listed, rfl⟩ := List.mem_map.1 child
    exact ⟨_, List.mem_map.2 ⟨index, listed, rfl⟩, by rwa [turned_next next] at wins⟩
  · obtain ⟨⟨normal, subset⟩, rfl⟩ := h
    refine either fun wins => ⟨_, .head _, larger_wins normal wins _ fun turn => ?_⟩
    have := everySeat_mod subset (turn + (seating.length - 1))
    grind [ofSeats]
  · exact earlier _ (List.mem_of_getElem? h)

theorem follow_holds {cases : List (List Fact)} (earlier : ∀ facts ∈ cases, ∃ f ∈ facts, f.Holds place extra)
    {steps : List (Fact × Reason)} {known after : List Fact} (h : follow place cases known steps = some after)
    (all : ∀ f ∈ known, f.Holds place extra) : ∀ f ∈ after, f.Holds place extra := by
  induction steps generalizing known with
  | nil => grind [follow]
  | cons step steps later =>
    simp only [follow, Option.ite_none_right_eq_some, Option.any_eq_true, List.all_eq_true] at h
    have ⟨⟨facts, isClause, forced⟩, rest⟩ := h
    have ⟨g, has, holds⟩ := clause_holds earlier isClause
    have := forced g has
    have := @holds_not place extra g
    exact later rest (by grind)

theorem not_absurd {known : List Fact} (h : isAbsurd known = true) : ¬ ∀ f ∈ known, f.Holds place extra := by
  cases known with
  | nil => simp [isAbsurd] at h
  | cons f known => have := @holds_not place extra f; grind [isAbsurd]

theorem check_refutes {parts : List Part} {cases : List (List Fact)} {known : List Fact}
    (h : check place cases known parts = true) (earlier : ∀ facts ∈ cases, ∃ f ∈ facts, f.Holds place extra) :
    ¬ ∀ f ∈ known, f.Holds place extra := by
  induction parts generalizing cases known with
  | nil => exact not_absurd h
  | cons part parts later =>
    intro all
    rw [check] at h
    split at h
    · contradiction
    next after followed =>
    have holds := follow_holds earlier followed
    split at h
    · exact later h earlier (holds (by grind))
    · have ⟨absurd, rest⟩ := Bool.and_eq_true _ _ ▸ h
      have ⟨f, supposed, fails⟩ : ∃ f ∈ part.suppose, ¬ f.Holds place extra := by
        have := not_absurd (place := place) (extra := extra) absurd; grind
      have : ∃ g ∈ part.suppose.map Fact.not, g.Holds place extra :=
        ⟨_, List.mem_map_of_mem supposed, (holds_not f).2 fails⟩
      exact later rest (by grind) all

/-- What a proof that passes the check shows of a team, whose seats are the bits `seats`. -/
theorem by_check (place : Nat → Place) (least : Nat) (letter : Char) (seats : Nat) (wins : Bool) (parts : List Part)
    (h : ((place 0).ones == least && (place 0).others.isEmpty &&
      (everySeat fun s => (seating[s]? == some letter) == seats.testBit s) &&
      check place [] [if wins then Fact.not ⟨0, seats⟩ else ⟨0, seats⟩] parts) = true)
    (n : Nat) (large : least ≤ n) : Wins (team letter) (start n) ↔ wins = true := by
  simp only [Bool.and_eq_true, beq_iff_eq, List.isEmpty_iff] at h
  have ⟨⟨⟨ones, others⟩, same⟩, checked⟩ := h
  have refuted := check_refutes (extra := n - least) checked (by simp)
  have isTeam : team letter = ofSeats seats.testBit := funext fun _ => eq_of_beq (everySeat_mod same _)
  have isStart : start n = (place 0).plus (n - least) := by funext i; grind [start, Place.plus]
  have := @holds_not place (n - least) ⟨0, seats⟩
  rw [isTeam, isStart]
  show Fact.Holds place (n - least) ⟨0, seats⟩ ↔ _
  cases wins <;> simp_all

end
