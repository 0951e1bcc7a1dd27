const ASKS_A_PERSON =
  'Stores wait for a person to reload them in the console. Set actions.reload to manual, or try catalog.';

/** What is not known about Google, and what each answer means for someone who runs mcpop. */
export const QUESTIONS = {
  reloadStatus: {
    asks: 'Reload of tools by API',
    means: {
      200: 'The operator reloads tools by itself. An OAuth store still needs a person to sign in first.',
      400: ASKS_A_PERSON,
      403: ASKS_A_PERSON,
      404: ASKS_A_PERSON,
    },
  },
  reloadSelection: {
    asks: 'Enabled actions after a reload',
    means: {
      keeps: 'A reload does not interrupt users.',
      clears: 'Actions are off for a moment after each reload, until the operator enables them again.',
    },
  },
  dynamicToolsPatch: {
    asks: 'Writing the tool catalogue',
    means: {
      stored:
        'Google stores what `reload: catalog` writes. Check in a chat that Gemini can call such a tool.',
      ignored: 'Do not use `reload: catalog`.',
      refused: 'Do not use `reload: catalog`.',
    },
  },
  enableUnknownName: {
    asks: 'Enabling a tool before it is loaded',
    means: {
      taken: 'The operator can set the actions ahead of a reload.',
      ignored: 'Actions can be enabled only after a reload.',
      refused: 'Actions can be enabled only after a reload.',
    },
  },
  createOperation: {
    asks: 'The operation of a create',
    means: {
      inline: 'Nothing to do: it is done in the reply.',
      pollable: 'Nothing to do: it can be polled.',
      pending404: 'It cannot be polled. The operator watches the store instead; your own scripts must too.',
    },
  },
  urlPatch: {
    asks: "Changing a store's URL",
    means: {
      applied: 'You can change server.url in place.',
      ignored: 'To change server.url, give the store a new collectionId too.',
      refused: 'To change server.url, give the store a new collectionId too.',
    },
  },
  noAuthDescription: {
    asks: 'A description on a no-auth create',
    means: {
      taken: 'A store has its description from the start.',
      ignored: 'The operator sets the description after the create.',
      refused: 'The operator creates without it, and sets it afterwards.',
    },
  },
  emptyAppList: {
    asks: 'An app with no stores',
    means: {
      taken: "An app's last store can be detached cleanly.",
      refused: 'An emptied app keeps two empty companion stores. They count against quota.',
    },
  },
  gatewaySelfAttach: {
    asks: 'A gateway store attaches itself',
    means: {
      true: 'A gateway store is in its app as soon as it is active.',
      false: 'The operator attaches a gateway store like any other.',
    },
  },
  invokeListing: {
    asks: 'Listing tools through Gemini',
    means: {
      all: '`health.via: gemini` sees every tool. Whether the list is live or cached was not tested.',
      paged: '`health.via: gemini` works, with one call for each page.',
      enabled: '`health.via: gemini` sees no new tools. Run `mcpop reload` after each release.',
      fails: 'Do not use `health.via: gemini`, the default behind a gateway. Set direct or none.',
    },
  },
  attach: {
    asks: 'Attaching a store by API',
    means: {
      taken: 'The operator attaches and detaches stores by itself.',
      ignored: 'Create stores from the app in the console, then adopt them with `mcpop import`.',
      refused: 'Create stores from the app in the console, then adopt them with `mcpop import`.',
    },
  },
} as const;

export type Question = keyof typeof QUESTIONS;
export type Answer<Q extends Question> = `${Extract<keyof (typeof QUESTIONS)[Q]['means'], string | number>}`;
