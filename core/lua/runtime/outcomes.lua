-- What a call can ask of the engine: the values of Outcome in context.hpp.
return { FAILURE = 0, SUCCESS = 1, RUNNING = 2, WAITING = 3, CHILD = 4, CARRY_ON = 5, RESET = 6 }
