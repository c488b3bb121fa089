import { z } from 'zod';

// Each schema would otherwise try `eval` as it is made, which the page's content policy reports.
z.config({ jitless: true });
