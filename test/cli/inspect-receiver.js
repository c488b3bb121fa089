import { createBrowserReceiver } from '@statelyai/inspect';

window.received = [];
createBrowserReceiver().subscribe((event) => window.received.push(event));
