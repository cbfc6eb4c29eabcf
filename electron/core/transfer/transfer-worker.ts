import { workerData } from 'node:worker_threads';
import type { DiscoveryOptions } from '../discovery/discovery';
import { serveInThread } from '../os/threads';
import { TransferJobs } from './jobs';

serveInThread(new TransferJobs(workerData as DiscoveryOptions));
