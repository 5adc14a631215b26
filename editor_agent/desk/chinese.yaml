# Our reasons and errors in Chinese. The first that fits holds, and what stands in braces is looked up in its turn.
"Failed: {cause}": "失败：{cause}"
"{stage}: {cause} (attempt {count})": "{stage}：{cause}（第 {count} 次尝试）"
"{cause}; trying again in {seconds} s": "{cause}；{seconds} 秒后重试"
"the run stopped: {cause}": "写作中止：{cause}"

# Holds
"{removed} of {drafted} sentences were removed": "{drafted} 句中有 {removed} 句被删除"
a step was removed: 有一个步骤被删除
a table row was removed: 表格中有一行被删除
the title or a heading was removed: 标题或小标题被删除
"the section “{heading}” was left out: {cause}": "小节“{heading}”未收入：{cause}"
"“{sentence}” was taken out, because {cause}": "“{sentence}”已删除：{cause}"
it has no lead: 缺少导语
"it has code that is in no source: {names}": "有些代码在来源中找不到：{names}"
it has code that is in no source: 有些代码在来源中找不到
"it rests on one site, {site}": "只依据了一个网站：{site}"
"no capable judge checked it: it was checked by rules and word overlap only": 未经模型核查，只做了规则和词语比对
"no capable judge checked it: it was checked by rules and word overlap only, which flagged {count} of its sentences": "未经模型核查，只做了规则和词语比对，其中 {count} 句存疑"
"it is under half the length asked for: {length} of {wanted}": "篇幅不到要求的一半：{length} / {wanted}"
"it was planned as news, but its newest source is from {date}": "按新闻来写，但最新的来源是 {date} 的"
"none of its pages could be read, so it rests on a search's snippets": 网页都无法读取，只依据了搜索摘要
"none of its pages could be read, so it rests on a search's snippets; the usual cause: {cause}": "网页都无法读取，只依据了搜索摘要；主要原因：{cause}"
"none of its sources is dated within the past {period}": "没有一个来源是最近{period}内的"
some sentences are not supported by their sources: 有些句子得不到来源支持
"its front matter was changed to draft: true": "文件头被改成了 draft: true"
"edited since it was checked; run `check` or `approve`": 核查之后又有改动，请重新核查或审核通过
"it was withdrawn; `approve` lets it go out again": 已撤稿；审核通过后可再次发布
"{source} has changed, and no longer supports “{sentence}”": "{source} 的内容变了，不再支持“{sentence}”"
"{source} is gone, and with it the support for “{sentence}”": "{source} 已不存在，“{sentence}”失去了依据"
"it was updated with what has happened since; approve the update, or undo it": 已按最新进展更新，请审核通过或撤销
its source is gone: 来源已不存在
day: 一天
week: 一周
month: 一个月
year: 一年

# Verdicts and changes
"its source does not have the quotation {words}": "来源中没有这句引语：{words}"
"{cause}; {sum} is what its figures give": "{cause}；按来源的数字，{sum}"
"its source does not give {figures}": "来源中没有 {figures}"
"no source for {figures}": "{figures} 没有来源"
"its source has only {share} of its words": "来源只包含其中 {share} 的词语"
"the source does not mention {words}": "来源没有提到 {words}"
it has no source: 没有来源
its source lacks some of its names: 来源中缺少其中一些名称
its source does not support it: 来源不支持
it states a fact and cites no source: 陈述了事实，却没有注明来源
"it holds a web address, and only footnotes may": 含有网址，而网址只能出现在脚注里
"it is not in {language}": "不是用{language}写的"
Simplified Chinese: 简体中文
Traditional Chinese: 繁体中文
English: 英文
it copies its source at length without quotation marks: 大段照抄来源，却没有加引号
it repeats an earlier section: 与前面的小节重复
it stood under an item that was removed: 它所属的条目已被删除
what it led to was removed: 它引出的内容已被删除
none of its sentences has a source: 其中没有一句有来源
it leaned on a sentence that has changed or gone: 它依赖的句子已被删改
it rests on an earlier sentence that is not supported: 它所依据的前文得不到来源支持
"another source corrects it: {source} says “{words}”": "另一来源已更正：{source} 称“{words}”"
"its sources disagree: {source} says “{words}”, and {other} says “{others}”": "来源说法不一：{source} 称“{words}”，而 {other} 称“{others}”"
"it contradicts another sentence: “{sentence}”": "与另一句矛盾：“{sentence}”"
"the text before it has changed, so what it points back to may have too": 前文有改动，它所指的对象可能也变了
"it must have at most {count} characters": "不能超过 {count} 个字"

# Writing
the opening: 开篇
"the writer's draft stands, as the edit failed: {cause}": "改稿失败，保留初稿：{cause}"
"the research ended early, and its first results were read: {cause}": "检索提前结束，只读了靠前的结果：{cause}"
"no sources: nothing was found on the topic": 没有来源：没有搜到相关内容
"no sources: the given documents say nothing about the topic": 没有来源：所给资料与选题无关
"no sources: {engine} found nothing for the topic": "没有来源：{engine} 没有搜到相关内容"
no sentence of the draft was supported by its source: 初稿中没有一句得到来源支持
"it reached an article's ceiling, at {calls} calls and {tokens} tokens": "已达单篇上限：{calls} 次调用，{tokens} 个 token"
"it is written from the first search alone, as the research failed: {cause}": "查资料失败，只依据第一次搜索写作：{cause}"
"the research went without an answer from {tool}: {cause}": "{tool} 没有给出结果：{cause}"
"its sources gave {length} of the {wanted} {unit} asked for": "来源只够写 {length}，要求的篇幅是 {wanted}"
"{page} was left out: {cause}": "{page} 未采用：{cause}"
"the provider's moderation refused it": 未通过模型服务的内容审核
"the provider's content filter stopped the reply": 回复被模型服务的内容审核拦截
"“{topic}” is taken for {language}; --lang sets another": "“{topic}”按{language}来写"
"{service} did not answer within {seconds} s": "{service} 在 {seconds} 秒内没有响应"
"{service} did not answer in time": "{service} 响应超时"
"{service} answered {status}: {words}": "{service} 返回 {status}：{words}"
"cannot reach {service} at {address}": "无法连接 {service}：{address}"
"the connection to {service} broke": "与 {service} 的连接中断"
"{service} sent something other than JSON": "{service} 返回的不是 JSON"
"the reply ended unfinished ({reason})": "回复没有完成（{reason}）"
the reply was cut off at its length limit: 回复达到长度上限，被截断
the reply was empty: 回复为空
"a service is down: {cause}": "服务不可用：{cause}"
the budget is spent: 预算已用完
"cannot save to the output folder: {cause}": "无法保存到输出文件夹：{cause}"
"the model {model} needs {variable}": "模型 {model} 需要 {variable}"
"unexpected {kind}: {cause}": "意外错误 {kind}：{cause}"
it was stopped at the desk: 已在编辑台停止
the desk was closed: 编辑台已关闭
"the desk is not writing it; retry goes on with it": 编辑台没有在写这篇文章，点“重试”即可继续
"another run is writing it, and only that can be stopped": 另一个进程正在写它，请到那里停止
another run is writing it: 另一个进程正在写它
"it is saved, but not checked: {cause}": "已保存，但未能核查：{cause}"
"it is being worked on; stop that first": 正在处理中，请先停止
search: 搜索
research: 查资料
plan: 选材
outline: 拟提纲
write: 写作
judge: 核查
figures: 核对数字
contrary: 比对来源
mend: 修正
edit: 润色
chat: 对话
revise: 修改

# Editing
"the article has changed since this page showed it; look at it again": 文章在本页显示之后又有改动，请重新查看
"index.md was edited in the meantime, and is left as it was saved; try again": index.md 刚被改动，已原样保留，请重试
"index.md was edited in the meantime, so the revision was not saved": index.md 刚被改动，这次修改没有保存
"index.md was edited after that revision, and undoing it would lose the edit": 那次修改之后 index.md 又有改动，撤销会丢失这些改动
"that change would disturb a link or an embed of yours; edit the paragraph in place": 这次修改会破坏你加的链接或嵌入内容，请直接编辑该段
"no sentence of the revision was supported by its source, so the section is as it was": 修改稿中没有一句得到来源支持，该小节保持原样
"nothing changed{reasons}": "没有任何改动{reasons}"
"; “{text}” was turned down: {reason}": "；“{text}”未通过：{reason}"
there is no revision to undo: 没有可以撤销的修改
"the sections are numbered from 1 to {count}": "小节的编号是 1 到 {count}"
"the opening has no heading, so it stays first; a new section can be number 2": 开篇没有小标题，须排在最前；新的小节可以是第 2 节
an article needs one section at least: 文章至少要有一个小节
"that section has a picture, link or comment of yours; remove it in place": 该小节含有你加的图片、链接或注释，请直接编辑删除
the last request about this article is still being answered: 上一条请求还在处理
no request is being answered: 没有正在处理的请求
"the model had no answer after {count} rounds of tool calls": "调用了 {count} 轮工具，模型仍没有给出答复"
"the model's reply could not be used; ask again": 模型的回复无法使用，请再问一次
"the embedded model cannot chat; set {variables}": "内置模型不支持对话，请设置 {variables}"
"index.md{where}: the front matter is not valid YAML; quote a value with a colon": "index.md{where}：文件头不是有效的 YAML，含冒号的值要加引号"
"index.md must begin with front matter that has a title, between two --- lines": "index.md 须以文件头开始：两行 --- 之间要有 title"
"{file} is missing; restore it, or write the article again with --force": "缺少 {file}；请恢复它，或用 --force 重写"
"{file} is damaged ({cause}); restore it, or write the article again with --force": "{file} 已损坏（{cause}）；请恢复它，或用 --force 重写"

# What was asked
the topic is empty: 选题为空
the title is empty: 标题为空
"the topic has {count} characters; the limit is {limit}": "选题有 {count} 个字符，上限是 {limit}"
"the brief has {count} characters; the limit is {limit}": "写作要求有 {count} 个字符，上限是 {limit}"
"words must be from {least} to {most}, not {given}": "篇幅须在 {least} 到 {most} 之间，不能是 {given}"
"cannot write in {given}: give a language tag, such as {tags}": "无法用 {given} 写作：请填语言代码，如 {tags}"
"a request must have from 1 to {most} characters": "请求须有 1 到 {most} 个字符"
"a rule must have from 1 to {most} characters": "规范须有 1 到 {most} 个字符"
"an edit must have at most {most} characters": "一次编辑不能超过 {most} 个字符"
"the house style has {count} rules already; remove one first": "已有 {count} 条规范，请先移除一条"
"this topic is on the list with a brief of its own; leave this one empty, or remove it": 这个选题已在列表中，并有自己的写作要求；请把要求留空，或先移除它
"it is still at {places}; export there again first": "它仍在 {places}；请先重新导出"
"it is still at {places}; `withdraw` it first": "它仍在 {places}；请先用 withdraw 撤稿"
there is no such article: 没有这篇文章
there is no such picture: 没有这张图片
Not Found: 没有这个页面
the request came from another site: 请求来自其他网站
"open the link that `editor-agent serve` printed, or send its token as a bearer": 请打开 editor-agent serve 给出的链接
