// All patterns come from the shipped set that `flags` names.
