import { workerData } from 'node:worker_threads';
import { serveInThread } from '../os/threads';
import { Discovery, type DiscoveryOptions } from './discovery';

serveInThread(new Discovery(workerData as DiscoveryOptions));
