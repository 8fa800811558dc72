package psgate;

/** Where a move between two resource managers can be stopped, in the order in which Narayana passes them. */
enum MovePoint {
  FIRST_STARTED, SECOND_STARTED, TAKEN, GIVEN, FIRST_ENDED, FIRST_PREPARED, SECOND_ENDED, SECOND_PREPARED,
  /** The decision to commit is in the coordinator's log, and nobody has been told. */
  DECIDED,
  FIRST_COMMITTED, SECOND_COMMITTED;

  boolean hasReached(MovePoint other) {
    return compareTo(other) >= 0;
  }
}
