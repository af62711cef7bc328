import { dirname, relative, resolve, sep } from 'node:path';
import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import tseslint from 'typescript-eslint';

/** The folders of `controller/`. Each imports only from the lines below its own, and not from its neighbours. */
const LAYERS = [
  ['cli'],
  ['schemas'],
  ['server', 'kubernetes', 'testing', 'importing', 'authoring'],
  ['scratch'],
  ['daemon', 'review', 'running'],
  ['reconcile', 'worker'],
  ['manifests'],
  ['kinds'],
  ['graphs'],
  ['sync'],
  ['connectors'],
  ['mesh'],
  ['sql'],
  ['rows', 'sources', 'secrets'],
  ['support', 'sandbox', 'page'],
];

const IMPORTED_PATH =
  ':matches(ImportDeclaration, ImportExpression, ExportAllDeclaration, ExportNamedDeclaration, TSImportType) > Literal';

/** @param {string} file */
const folderOf = (file) => relative(resolve(import.meta.dirname, 'controller'), file).split(sep)[0];
/** @param {string} folder */
const layerOf = (folder) => LAYERS.findIndex((folders) => folders.includes(folder));

/** @type {import('eslint').Rule.RuleModule} */
const importsGoDown = {
  create(context) {
    const own = folderOf(context.filename);
    return {
      Program(node) {
        if (layerOf(own) < 0) context.report({ node, message: `Give ${own}/ a place in LAYERS, in eslint.config.js.` });
      },
      /** @param {import('estree').Literal} node */
      [IMPORTED_PATH](node) {
        const path = String(node.value);
        if (!path.startsWith('.')) return;
        const other = folderOf(resolve(dirname(context.filename), path));
        // The project's own files, such as package.json, are in no layer.
        if (other === own || other === '..' || layerOf(other) > layerOf(own)) return;
        context.report({ node, message: `${own}/ cannot import ${other}/, which is not below it in LAYERS.` });
      },
    };
  },
};

export default defineConfig(
  { ignores: ['dist'] },
  js.configs.recommended,
  tseslint.configs.strictTypeChecked,
  {
    languageOptions: { parserOptions: { projectService: { allowDefaultProject: ['*.config.js'] } } },
    rules: {
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }],
    },
  },
  {
    files: ['controller/**'],
    plugins: { layers: { rules: { 'imports-go-down': importsGoDown } } },
    rules: {
      'layers/imports-go-down': 'error',
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
    },
  },
);
