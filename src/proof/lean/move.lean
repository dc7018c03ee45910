/-- A move lists the pieces that it takes and those that it gives. The piece S(i) is written `i`. -/
structure Move where
  takes : List Nat
  gives : List Nat

infix:50 " ⟶ " => Move.mk

/-- These moves if the condition holds, and else none. -/
def when (condition : Prop) [Decidable condition] (these : List Move) : List Move :=
  if condition then these else []
