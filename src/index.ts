export { type ErrorCode, RobotsReplayError } from './errors.js';
export { parseRobots, type Robots, type Verdict } from './robots/parse.js';
