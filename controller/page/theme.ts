const THEMES = ['auto', 'light', 'dark'];
const STORED = 'meshops-theme';

/** Follows the system until the button says otherwise. */
export function offerThemes(button: Element): void {
  let theme = remembered((storage) => storage.getItem(STORED)) ?? 'auto';
  const show = (): void => {
    document.documentElement.dataset.theme = theme;
    button.textContent = `Theme: ${theme}`;
  };
  button.addEventListener('click', () => {
    theme = THEMES[THEMES.indexOf(theme) + 1] ?? 'auto';
    show();
    remembered((storage) => storage.setItem(STORED, theme));
  });
  show();
}

/** A browser that is told to keep no site data throws at the mention of storage. */
function remembered<T>(use: (storage: Storage) => T): T | undefined {
  try {
    return use(localStorage);
  } catch {
    return undefined;
  }
}
