// Runs in the isolated world before the page does, so that the guard hears each input event ahead of the page.
import { listenFirst } from './tap.js';

listenFirst();
