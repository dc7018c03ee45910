/-- A position gives the number of pieces of each term, so that `p i` counts those of S(i). -/
abbrev Position := Nat → Nat

/-- Play starts from `n` pieces of S(1). -/
def start (n : Nat) : Position := fun i => if i = 1 then n else 0

/-- The move `m` finds its pieces at `p`, and leads to `q`. -/
def Move.Leads (m : Move) (p q : Position) : Prop :=
  ∀ i, m.takes.count i ≤ p i ∧ q i = p i - m.takes.count i + m.gives.count i

def Ordinary (p q : Position) : Prop := ∃ i, ∃ m ∈ moves i, m.Leads p q

/-- One turn leads from `p` to `q`. A last resort is legal only where no other move is. -/
def Turn (p q : Position) : Prop :=
  Ordinary p q ∨ (∀ r, ¬ Ordinary p r) ∧ ∃ m ∈ lastResorts, m.Leads p q

/-- Says of each turn whether it is the team's. Turn 0 has just been taken, and turn 1 is the next. -/
abbrev Team := Nat → Bool

def Team.next (team : Team) : Team := fun turn => team (turn + 1)

/-- The team can force a win from the position, whatever the other seats do. -/
inductive Wins : Team → Position → Prop
  | over {team p} : (∀ q, ¬ Turn p q) → team 0 = lastMoverWins → Wins team p
  | ours {team p q} : team 1 = true → Turn p q → Wins (Team.next team) q → Wins team p
  | theirs {team p q} : team 1 = false → Turn p q → (∀ r, Turn p r → Wins (Team.next team) r) → Wins team p

/-- The team of some seats, which count from 0. Turn 1 is that of seat 0. -/
def ofSeats (has : Nat → Bool) : Team := fun turn => has ((turn + (seating.length - 1)) % seating.length)

/-- The team of the seats with this letter. -/
def team (letter : Char) : Team := ofSeats fun seat => seating[seat]? == some letter
