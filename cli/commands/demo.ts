import { Command } from 'commander';
import colors from 'picocolors';
import { stopSignal } from '../interrupt.ts';
import { examples, print } from '../output.ts';

async function demo(): Promise<void> {
  const stopping = stopSignal();
  print('The real operator, against a simulated Gemini Enterprise. Nothing leaves this machine.');
  const [{ withStage }, { storyOn }, { playScene }] = await Promise.all([
    import('../demo/stage.ts'),
    import('../demo/story.ts'),
    import('../demo/play.ts'),
  ]);
  await withStage(async (stage) => {
    for (const [index, scene] of storyOn(stage).entries()) {
      print(colors.bold(`\n${index + 1}. ${scene.title}`));
      await playScene(stage, scene, stopping);
    }
  });
  print('\nNow with your own server: `mcpop doctor URL` checks it, and `mcpop init URL` writes its spec.');
}

export const command = new Command('demo')
  .description('Watch the operator handle a commit, two releases and an outage, with no account')
  .addHelpText('after', examples('mcpop demo'))
  .action(demo);
