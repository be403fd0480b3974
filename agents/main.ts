import { requestsAgent } from './requests/agent';
import { rightsizeAgent } from './rightsize/agent';
import { run } from './runtime/run';
import { switchProfilesAgent } from './switch-profiles/agent';
import { tuneNodeAgent } from './tune-node/agent';

void run([requestsAgent, rightsizeAgent, switchProfilesAgent, tuneNodeAgent]);
