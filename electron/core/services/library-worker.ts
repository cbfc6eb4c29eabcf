import { workerData } from 'node:worker_threads';
import type { DataPaths } from '../os/paths';
import { serveInThread } from '../os/threads';
import { createLibrary } from './library';

serveInThread(createLibrary(workerData as DataPaths));
