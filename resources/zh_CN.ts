<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE TS>
<!-- Model-translated. After a change, run: pyside6-lrelease resources/zh_CN.ts
     Varispect: the window's texts. Word: verdicts, checks, looks and the like. Message: what the station says, by code. -->
<TS version="2.1" language="zh_CN">
<context>
<name>Varispect</name>
<message><source>, {0}:{1:02} left</source><translation>，剩余 {0}:{1:02}</translation></message>
<message><source>32-bit values</source><translation>32 位数值</translation></message>
<message><source>A camera's driver file…</source><translation>相机驱动文件…</translation></message>
<message><source>A folder of labelled pictures</source><translation>已标注图片的文件夹</translation></message>
<message><source>A folder of pictures…</source><translation>图片文件夹…</translation></message>
<message><source>A limit that you move holds for every look of this view.</source><translation>移动后的限值适用于此视角的所有外观。</translation></message>
<message><source>A part may fail several checks.</source><translation>一个工件可能有多项检查未通过。</translation></message>
<message><source>A place that may vary. Drag it on the picture, or drag a corner.</source><translation>允许变化的位置。可在图上拖动它，或拖动它的角。</translation></message>
<message><source>A score for how much the part differs from the good ones. Lower limits stop more parts.</source><translation>表示工件与良品差异大小的分数。限值越低，拦下的工件越多。</translation></message>
<message><source>A shared PIN lets anyone who knows it work as an engineer. It does not prove who that was.</source><translation>知道共用 PIN 的人都能以工程师身份操作，但无法证明是谁。</translation></message>
<message><source>A target to print…</source><translation>生成可打印的标定板…</translation></message>
<message><source>A user, with a PIN that only they know</source><translation>用户及仅其本人知道的 PIN</translation></message>
<message><source>A video…</source><translation>视频…</translation></message>
<message><source>A view's name has up to 32 letters, digits, - and _</source><translation>视角名称最多 32 个文字、数字、- 和 _</translation></message>
<message><source>Activate</source><translation>启用</translation></message>
<message><source>Activate the new version</source><translation>启用新版本</translation></message>
<message><source>Activate {0} all the same?</source><translation>仍要启用 {0} 吗？</translation></message>
<message><source>Add a golden sample…</source><translation>添加标准样件…</translation></message>
<message><source>Add a user…</source><translation>添加用户…</translation></message>
<message><source>Again</source><translation>再输一次</translation></message>
<message><source>Alarm at failures in a row</source><translation>连续几件未通过时报警</translation></message>
<message><source>Alarms</source><translation>报警</translation></message>
<message><source>All</source><translation>全部</translation></message>
<message><source>All parts</source><translation>全部工件</translation></message>
<message><source>All that pass</source><translation>通过总数</translation></message>
<message><source>Always in shadow mode</source><translation>始终使用影子模式</translation></message>
<message><source>An empty folder for the YOLO and COCO data set</source><translation>用于存放 YOLO 和 COCO 数据集的空文件夹</translation></message>
<message><source>An empty value is the default.</source><translation>留空表示使用默认值。</translation></message>
<message><source>An operator signs in to start the station, to change the lot or the recipe that it sorts with, and to label parts. An engineer may also change recipes, settings and users. Anyone may press Stop.</source><translation>操作员登录后可以启动检测站、换批、换型和标注工件。工程师还可以更改配方、设置和用户。任何人都可以按“停止”。</translation></message>
<message><source>Angle</source><translation>角度</translation></message>
<message><source>Anomaly score</source><translation>异常分数</translation></message>
<message><source>Another user…</source><translation>切换用户…</translation></message>
<message><source>Appearance</source><translation>外观</translation></message>
<message><source>As a good part would look</source><translation>良品应有的样子</translation></message>
<message><source>As sorted</source><translation>分选结果</translation></message>
<message><source>As taught</source><translation>恢复示教值</translation></message>
<message><source>At how many edges of the picture the part may be cut off.</source><translation>允许工件被图像的几条边截断。</translation></message>
<message><source>Back</source><translation>上一步</translation></message>
<message><source>Back to the list</source><translation>返回列表</translation></message>
<message><source>Background</source><translation>背景</translation></message>
<message><source>Bad</source><translation>不良品</translation></message>
<message><source>Bad (B)</source><translation>不良品 (B)</translation></message>
<message><source>Bad parts that pass</source><translation>漏检的不良品</translation></message>
<message><source>Bad, but passes</source><translation>不良品漏检</translation></message>
<message><source>Before</source><translation>原版本</translation></message>
<message><source>Begin a golden check</source><translation>开始标准样件点检</translation></message>
<message><source>Between the leads' centres, where they leave the coating.</source><translation>引线露出包封处的中心距。</translation></message>
<message><source>Bin</source><translation>料箱</translation></message>
<message><source>Boxes</source><translation>缺陷框</translation></message>
<message><source>By</source><translation>执行人</translation></message>
<message><source>By this check, {0} of {1} good parts fail.</source><translation>按此项检查，{1} 件良品中有 {0} 件被误判。</translation></message>
<message><source>Camera</source><translation>相机</translation></message>
<message><source>Camera {0}</source><translation>相机 {0}</translation></message>
<message><source>Cameras found: {0}</source><translation>找到相机：{0}</translation></message>
<message><source>Cancel</source><translation>取消</translation></message>
<message><source>Change the language once the running work has ended.</source><translation>请在任务结束后再切换语言。</translation></message>
<message><source>Check</source><translation>检查项</translation></message>
<message><source>Checks</source><translation>检查项</translation></message>
<message><source>Choose a camera</source><translation>请选择相机</translation></message>
<message><source>Choose a camera and a recipe, then press Start</source><translation>请选择相机和配方，然后按“开始”</translation></message>
<message><source>Choose a camera first.</source><translation>请先选择相机。</translation></message>
<message><source>Choose a camera in the first step.</source><translation>请在第一步选择相机。</translation></message>
<message><source>Choose a camera, then press Live</source><translation>请选择相机，然后按“实时”</translation></message>
<message><source>Choose a part</source><translation>请选择工件</translation></message>
<message><source>Choose an event to see all of it</source><translation>选择一个事件以查看详情</translation></message>
<message><source>Circle</source><translation>圆</translation></message>
<message><source>Clear</source><translation>清除</translation></message>
<message><source>Clone…</source><translation>复制…</translation></message>
<message><source>Close</source><translation>关闭</translation></message>
<message><source>Commissioning: simulated parts and files sort</source><translation>调试模式：模拟工件和文件也参与分选</translation></message>
<message><source>Compare with</source><translation>比较对象</translation></message>
<message><source>Copy {0} as a new recipe</source><translation>将 {0} 复制为新配方</translation></message>
<message><source>Correct the recipe</source><translation>纠正配方</translation></message>
<message><source>Cp and Cpk use the spread between consecutive parts. Pp and Ppk use σ, which includes any drift.</source><translation>Cp 和 Cpk 使用相邻工件之间的离散度。Pp 和 Ppk 使用 σ，其中包含漂移。</translation></message>
<message><source>Database</source><translation>数据库</translation></message>
<message><source>Delete the box</source><translation>删除框</translation></message>
<message><source>Delete the zone</source><translation>删除区域</translation></message>
<message><source>Discard the changes</source><translation>放弃更改</translation></message>
<message><source>Discard the changes to {0}?</source><translation>要放弃对 {0} 的更改吗？</translation></message>
<message><source>Dismiss</source><translation>知道了</translation></message>
<message><source>Distance</source><translation>距离</translation></message>
<message><source>Drag a box over the place that may vary.</source><translation>在允许变化的位置拖出方框。</translation></message>
<message><source>Drag across the circle, through its centre.</source><translation>经过圆心，从圆的一侧拖到另一侧。</translation></message>
<message><source>Drag along one side, and then along the other.</source><translation>先沿一条边拖动，再沿另一条边拖动。</translation></message>
<message><source>Drag from one edge to the other.</source><translation>从一条边拖到另一条边。</translation></message>
<message><source>Drag its ends on the picture. It finds the edges near them.</source><translation>可在图上拖动端点。它会在端点附近寻找边缘。</translation></message>
<message><source>Drag to draw a box:</source><translation>拖动以画框：</translation></message>
<message><source>Drift allowed, times the usual</source><translation>允许漂移的倍数</translation></message>
<message><source>Ejector</source><translation>剔除器</translation></message>
<message><source>Empty is a place with no part in it.</source><translation>空位指没有工件的位置。</translation></message>
<message><source>Enlarge</source><translation>放大</translation></message>
<message><source>Events</source><translation>事件</translation></message>
<message><source>Every check, on the latest {0} parts</source><translation>最近 {0} 件的各项检查</translation></message>
<message><source>Export CSV…</source><translation>导出 CSV…</translation></message>
<message><source>Export labels…</source><translation>导出标注…</translation></message>
<message><source>Export overlays…</source><translation>导出叠加图…</translation></message>
<message><source>Export…</source><translation>导出…</translation></message>
<message><source>Exposure, µs</source><translation>曝光（µs）</translation></message>
<message><source>Face or look</source><translation>正反面或外观</translation></message>
<message><source>Failed</source><translation>未通过</translation></message>
<message><source>Failed check</source><translation>未通过项</translation></message>
<message><source>Failing</source><translation>未通过</translation></message>
<message><source>Fault code</source><translation>故障码</translation></message>
<message><source>Files a second</source><translation>每秒文件数</translation></message>
<message><source>File…</source><translation>文件…</translation></message>
<message><source>First part</source><translation>第一件</translation></message>
<message><source>Fit</source><translation>适应</translation></message>
<message><source>Focus, against the best so far</source><translation>清晰度（相对于目前最佳值）</translation></message>
<message><source>Folder</source><translation>文件夹</translation></message>
<message><source>Folder of pictures</source><translation>图片文件夹</translation></message>
<message><source>Folder {0}</source><translation>文件夹 {0}</translation></message>
<message><source>Folder…</source><translation>文件夹…</translation></message>
<message><source>Form</source><translation>通信方式</translation></message>
<message><source>Frames a second</source><translation>帧率</translation></message>
<message><source>From</source><translation>起</translation></message>
<message><source>From TriggerAck to the picture, ms</source><translation>从 TriggerAck 到拍照，ms</translation></message>
<message><source>From pictures of the target…</source><translation>用标定板图片标定…</translation></message>
<message><source>From the PLC</source><translation>来自 PLC</translation></message>
<message><source>From the body's top to where the coating ends on the leads.</source><translation>从本体顶端到引线上包封结束处。</translation></message>
<message><source>From the camera</source><translation>从相机采集</translation></message>
<message><source>From the first view to the last, s</source><translation>从第一个视角到最后一个，s</translation></message>
<message><source>From the next part on, and without stopping:</source><translation>从下一件起生效，无需停机：</translation></message>
<message><source>Gain</source><translation>增益</translation></message>
<message><source>Gauge</source><translation>量规</translation></message>
<message><source>Gauges</source><translation>尺寸</translation></message>
<message><source>Gauges, on every part that was measured</source><translation>量规（所有已测量的工件）</translation></message>
<message><source>Go back to the step What to check.</source><translation>请返回“检查内容”一步。</translation></message>
<message><source>Golden check at a changeover</source><translation>换型时点检</translation></message>
<message><source>Golden check: present {0}</source><translation>标准样件点检：请放入 {0}</translation></message>
<message><source>Golden checks</source><translation>标准样件点检</translation></message>
<message><source>Golden sample</source><translation>标准样件</translation></message>
<message><source>Golden samples</source><translation>标准样件</translation></message>
<message><source>Golden samples and alarms</source><translation>标准样件和报警</translation></message>
<message><source>Good</source><translation>良品</translation></message>
<message><source>Good (G)</source><translation>良品 (G)</translation></message>
<message><source>Good parts</source><translation>良品</translation></message>
<message><source>Good parts say nothing of how many bad ones will pass. Before you sort, try known bad parts.</source><translation>仅凭良品无法知道会漏检多少不良品。分选前请用已知的不良品试检。</translation></message>
<message><source>Good parts that fail</source><translation>误判的良品</translation></message>
<message><source>Good, but fails</source><translation>良品误判</translation></message>
<message><source>Green: good, red: bad, grey: not labelled. Drag the lines.</source><translation>绿：良品，红：不良品，灰：未标注。可拖动竖线。</translation></message>
<message><source>Handshake</source><translation>握手</translation></message>
<message><source>Heartbeat</source><translation>心跳</translation></message>
<message><source>Heat map</source><translation>热力图</translation></message>
<message><source>High word first</source><translation>高字在前</translation></message>
<message><source>Highest score first</source><translation>分数从高到低</translation></message>
<message><source>Histogram</source><translation>直方图</translation></message>
<message><source>History</source><translation>历史</translation></message>
<message><source>Hold the lot</source><translation>冻结批次</translation></message>
<message><source>How far the coating runs down a lead.</source><translation>包封沿引线向下延伸的长度。</translation></message>
<message><source>How far the outline strays from the taught one, as at a chip or a bent lead.</source><translation>轮廓偏离示教轮廓的距离，例如崩边或引线弯曲处。</translation></message>
<message><source>How much the pitch changes from root to tip.</source><translation>引线间距从根部到末端的变化量。</translation></message>
<message><source>How sure the station must be that it has found this defect.</source><translation>检测站对发现此缺陷需要有多大把握。</translation></message>
<message><source>Ignore if smaller than</source><translation>小于此尺寸则忽略</translation></message>
<message><source>Import it as a version of this recipe</source><translation>导入为此配方的一个版本</translation></message>
<message><source>Import…</source><translation>导入…</translation></message>
<message><source>In order</source><translation>按顺序</translation></message>
<message><source>Inspect</source><translation>检测</translation></message>
<message><source>Inspect again with</source><translation>用此版本重检</translation></message>
<message><source>Inspect every frame, not each part once</source><translation>检测每一帧，而不是每个工件一次</translation></message>
<message><source>Inspected at the station {0} from {1} to {2}. Written {3}. Times are the station's own.</source><translation>于 {1} 至 {2} 在工位 {0} 检测。报告生成于 {3}。时间均为工位本地时间。</translation></message>
<message><source>Interruptions</source><translation>中断</translation></message>
<message><source>Is</source><translation>类别</translation></message>
<message><source>It notices a lens that is dirty or out of focus.</source><translation>可发现镜头脏污或失焦。</translation></message>
<message><source>It turns the gauges' pixels into millimetres. A printed target also corrects the lens.</source><translation>把测量的像素换算为毫米。使用打印的标定板还能校正镜头。</translation></message>
<message><source>Its certificate file</source><translation>其证书文件</translation></message>
<message><source>Judge the whole frame: there is no outline</source><translation>判定整幅图像（没有轮廓）</translation></message>
<message><source>Keep one pass in</source><translation>每几件合格品存一张</translation></message>
<message><source>Kind</source><translation>类别</translation></message>
<message><source>Known as</source><translation>已知为</translation></message>
<message><source>LOT ON HOLD</source><translation>批次已冻结</translation></message>
<message><source>Labelled: {0}</source><translation>标注：{0}</translation></message>
<message><source>Language</source><translation>语言</translation></message>
<message><source>Last part</source><translation>最后一件</translation></message>
<message><source>Latency, ms</source><translation>延迟（ms）</translation></message>
<message><source>Latest limits</source><translation>最新限值</translation></message>
<message><source>Latest: {0}</source><translation>最新：{0}</translation></message>
<message><source>Learn that it is bad</source><translation>学习为不良品</translation></message>
<message><source>Learn that it is good</source><translation>学习为良品</translation></message>
<message><source>Least</source><translation>下限</translation></message>
<message><source>Leave free on the disk, GB</source><translation>磁盘保留空间，GB</translation></message>
<message><source>Limits</source><translation>限值</translation></message>
<message><source>Line</source><translation>产线</translation></message>
<message><source>Listen on</source><translation>监听地址</translation></message>
<message><source>Live</source><translation>实时</translation></message>
<message><source>Loading</source><translation>加载中</translation></message>
<message><source>Loading the recipe…</source><translation>正在加载配方…</translation></message>
<message><source>Loading {0}…</source><translation>正在加载 {0}…</translation></message>
<message><source>Lock</source><translation>锁定</translation></message>
<message><source>Longest time from the trigger to the verdict, ms</source><translation>从触发到判定的最长时间，ms</translation></message>
<message><source>Look everywhere</source><translation>在整幅图像中查找</translation></message>
<message><source>Look for cameras again</source><translation>重新查找相机</translation></message>
<message><source>Looking for the part…</source><translation>正在查找工件…</translation></message>
<message><source>Lot</source><translation>批次</translation></message>
<message><source>Lot or operator…</source><translation>换批或换人…</translation></message>
<message><source>Lot report…</source><translation>批次报告…</translation></message>
<message><source>Low word first</source><translation>低字在前</translation></message>
<message><source>Lowest score first</source><translation>分数从低到高</translation></message>
<message><source>MQTT broker</source><translation>MQTT 服务器</translation></message>
<message><source>Made</source><translation>检查数</translation></message>
<message><source>Marking</source><translation>印字</translation></message>
<message><source>Marking, line by line</source><translation>印字，逐行输入</translation></message>
<message><source>Mask</source><translation>掩膜</translation></message>
<message><source>Mean</source><translation>平均</translation></message>
<message><source>Mean good part</source><translation>良品平均图</translation></message>
<message><source>Measure the disc and its leads</source><translation>测量圆片和引线</translation></message>
<message><source>Minutes</source><translation>分钟</translation></message>
<message><source>Missed</source><translation>漏触发</translation></message>
<message><source>Modbus TCP on {0}</source><translation>Modbus TCP，地址 {0}</translation></message>
<message><source>Mode of the next run</source><translation>下次运行的模式</translation></message>
<message><source>Most</source><translation>上限</translation></message>
<message><source>Name</source><translation>名称</translation></message>
<message><source>Name a new recipe, or choose one to teach again. A recipe has a view for each camera, such as top and bottom. Teach one view at a time: a new name adds a view.</source><translation>请为新配方命名，或选择要重新示教的配方。每台相机对应配方的一个视角，例如 top 和 bottom。每次示教一个视角，输入新名称即可添加视角。</translation></message>
<message><source>Name of the box</source><translation>框的名称</translation></message>
<message><source>Name the camera as on the command line.</source><translation>请按命令行的写法输入相机。</translation></message>
<message><source>New</source><translation>新版本</translation></message>
<message><source>New PIN</source><translation>新 PIN 码</translation></message>
<message><source>New PIN or role…</source><translation>更改 PIN 或角色…</translation></message>
<message><source>New files in a folder…</source><translation>文件夹中的新文件…</translation></message>
<message><source>New files in {0}</source><translation>{0} 中的新文件</translation></message>
<message><source>Next</source><translation>下一步</translation></message>
<message><source>No PLC takes part. Give an address under Settings, or choose the simulated PLC, and start.</source><translation>未连接 PLC。请在“设置”中填写地址，或选择模拟 PLC，然后开始。</translation></message>
<message><source>No anomaly map of this part</source><translation>此工件没有异常图</translation></message>
<message><source>No bad part is known.</source><translation>尚无已知的不良品。</translation></message>
<message><source>No check failed.</source><translation>没有未通过的检查。</translation></message>
<message><source>No known part would change its verdict</source><translation>已知工件的判定都不会改变</translation></message>
<message><source>No part is being judged</source><translation>当前没有检测工件</translation></message>
<message><source>No part is waiting for review</source><translation>没有等待复核的工件</translation></message>
<message><source>No picture of this part</source><translation>此工件没有图片</translation></message>
<message><source>No picture of this part was kept</source><translation>未保存此工件的图片</translation></message>
<message><source>No picture: the background will be estimated from the good parts</source><translation>没有图片：将根据良品估计背景</translation></message>
<message><source>No such part</source><translation>没有符合条件的工件</translation></message>
<message><source>None</source><translation>无</translation></message>
<message><source>None was made before this lot or during it.</source><translation>本批次之前和期间均未点检。</translation></message>
<message><source>Not labelled</source><translation>未标注</translation></message>
<message><source>Not labelled, now fails</source><translation>未标注，变为未通过</translation></message>
<message><source>Not labelled, now passes</source><translation>未标注，变为通过</translation></message>
<message><source>Not passed</source><translation>未通过</translation></message>
<message><source>Not ready</source><translation>未就绪</translation></message>
<message><source>Not saved: {0}</source><translation>未保存：{0}</translation></message>
<message><source>Nothing has been changed, and nothing has gone wrong</source><translation>没有任何更改或故障</translation></message>
<message><source>Nothing has been changed.</source><translation>没有任何更改。</translation></message>
<message><source>Number of the bin {0}</source><translation>料箱“{0}”的编号</translation></message>
<message><source>ON HOLD</source><translation>已冻结</translation></message>
<message><source>Of the part, from 0 to 255. It notices a failing light.</source><translation>工件的亮度，0 至 255。可发现光源衰减。</translation></message>
<message><source>Of the upright part, leads included.</source><translation>按摆正后的工件测量，含引线。</translation></message>
<message><source>On held-out labelled parts</source><translation>在留出的已标注工件上</translation></message>
<message><source>Only a pass goes to the good bin. An error is a part that could not be checked whole and in time.</source><translation>只有通过的工件才进入良品仓。错误指未能完整、及时检测的工件。</translation></message>
<message><source>Only changes: the audit trail</source><translation>只看更改（审计记录）</translation></message>
<message><source>Open a folder of pictures, drop one here, or open the review queue</source><translation>请打开或拖入图片文件夹，或打开复核队列</translation></message>
<message><source>Open a folder…</source><translation>打开文件夹…</translation></message>
<message><source>Operator</source><translation>操作员</translation></message>
<message><source>Operators</source><translation>操作员</translation></message>
<message><source>Original</source><translation>原图</translation></message>
<message><source>Other</source><translation>其他</translation></message>
<message><source>Other…</source><translation>其他…</translation></message>
<message><source>Outcome</source><translation>结果</translation></message>
<message><source>Outline</source><translation>轮廓</translation></message>
<message><source>PIN</source><translation>PIN 码</translation></message>
<message><source>PLC</source><translation>PLC</translation></message>
<message><source>Part</source><translation>工件</translation></message>
<message><source>Part id</source><translation>工件编号</translation></message>
<message><source>Part {0}</source><translation>工件 {0}</translation></message>
<message><source>Parts</source><translation>工件数</translation></message>
<message><source>Parts found: {0}</source><translation>找到工件：{0}</translation></message>
<message><source>Parts to capture</source><translation>采集件数</translation></message>
<message><source>Parts/min</source><translation>件/分钟</translation></message>
<message><source>Passes at</source><translation>合格范围</translation></message>
<message><source>Picture format</source><translation>图片格式</translation></message>
<message><source>Pictures in subfolders named good and bad count as such, and so do labelled ones.</source><translation>名为 good 和 bad 的子文件夹中的图片分别算作良品和不良品，已标注的图片也会计入。</translation></message>
<message><source>Pictures: {0}</source><translation>图片：{0}</translation></message>
<message><source>Pipelined</source><translation>流水线</translation></message>
<message><source>Pixel format</source><translation>像素格式</translation></message>
<message><source>Pixels to the millimetre</source><translation>每毫米像素数</translation></message>
<message><source>Plant</source><translation>工厂系统</translation></message>
<message><source>Printed lot code</source><translation>印字批号</translation></message>
<message><source>Quick: about a minute</source><translation>快速：约一分钟</translation></message>
<message><source>ROI left, top</source><translation>ROI 左、上</translation></message>
<message><source>ROI width, height</source><translation>ROI 宽、高</translation></message>
<message><source>Ready</source><translation>就绪</translation></message>
<message><source>Reason</source><translation>原因</translation></message>
<message><source>Recipe</source><translation>配方</translation></message>
<message><source>Recipe number</source><translation>配方号</translation></message>
<message><source>Recipes</source><translation>配方</translation></message>
<message><source>Reject from</source><translation>剔除限值</translation></message>
<message><source>Reject from, %</source><translation>剔除起点，%</translation></message>
<message><source>Release the lot</source><translation>解冻批次</translation></message>
<message><source>Remove</source><translation>删除</translation></message>
<message><source>Remove a view…</source><translation>删除视角…</translation></message>
<message><source>Remove all</source><translation>全部移除</translation></message>
<message><source>Remove the user {0}?</source><translation>要删除用户 {0} 吗？</translation></message>
<message><source>Remove this picture</source><translation>移除此图片</translation></message>
<message><source>Retrain</source><translation>重新训练</translation></message>
<message><source>Retrain…</source><translation>重新训练…</translation></message>
<message><source>Review</source><translation>复核</translation></message>
<message><source>Review from</source><translation>复核限值</translation></message>
<message><source>Review from, %</source><translation>复核起点，%</translation></message>
<message><source>Review queue</source><translation>复核队列</translation></message>
<message><source>Role</source><translation>角色</translation></message>
<message><source>Room for pictures, GB</source><translation>图片可用空间，GB</translation></message>
<message><source>SIMULATED PARTS</source><translation>模拟工件</translation></message>
<message><source>Save</source><translation>保存</translation></message>
<message><source>Save as a new version</source><translation>保存为新版本</translation></message>
<message><source>Save in the recipe</source><translation>保存到配方</translation></message>
<message><source>Save the picture…</source><translation>保存图片…</translation></message>
<message><source>Scale</source><translation>比例</translation></message>
<message><source>Search</source><translation>查询</translation></message>
<message><source>Setting</source><translation>设置项</translation></message>
<message><source>Settings</source><translation>设置</translation></message>
<message><source>Settings sort parts only once they are saved in {0}, or a new recipe is taught with them.</source><translation>这些设置保存到 {0} 或用于示教新配方之后，才会用于分选。</translation></message>
<message><source>Settings take effect at the next start.</source><translation>设置在下次开始时生效。</translation></message>
<message><source>Shadow: log, but give the PLC no verdict</source><translation>影子模式：只记录，不向 PLC 给出判定</translation></message>
<message><source>Share</source><translation>占比</translation></message>
<message><source>Shared PIN…</source><translation>共用 PIN…</translation></message>
<message><source>Shifts begin at</source><translation>班次开始时间</translation></message>
<message><source>Show 100 or more different good parts, one at a time, in every way that a good part may look. The least is 10. With a free-running camera, start with no part in view.</source><translation>请逐个提供 100 件以上不同的良品，涵盖良品可能有的各种外观，最少 10 件。使用连续采集的相机时，开始时视野中不要有工件。</translation></message>
<message><source>Showing {0} of {1}</source><translation>显示 {0} / {1}</translation></message>
<message><source>Sign in to run the station</source><translation>登录后操作检测站</translation></message>
<message><source>Sign in…</source><translation>登录…</translation></message>
<message><source>Signals</source><translation>信号</translation></message>
<message><source>Simulated PLC</source><translation>模拟 PLC</translation></message>
<message><source>Simulator</source><translation>模拟器</translation></message>
<message><source>Simulator, from above</source><translation>模拟器，上方</translation></message>
<message><source>Simulator, from below</source><translation>模拟器，下方</translation></message>
<message><source>Simulator, moving parts</source><translation>模拟器，运动工件</translation></message>
<message><source>Single shot</source><translation>单次检测</translation></message>
<message><source>Skip (S)</source><translation>跳过 (S)</translation></message>
<message><source>So few parts ({0}) prove little, and nothing of defects that are not among them.</source><translation>工件太少（{0} 件），结论有限，也不能说明其中没有的缺陷。</translation></message>
<message><source>Sort</source><translation>分选</translation></message>
<message><source>Source</source><translation>来源</translation></message>
<message><source>Start</source><translation>开始</translation></message>
<message><source>Start again</source><translation>重新开始</translation></message>
<message><source>Started again</source><translation>重新开始</translation></message>
<message><source>Starting…</source><translation>正在启动…</translation></message>
<message><source>State</source><translation>状态</translation></message>
<message><source>Station</source><translation>检测站</translation></message>
<message><source>Stop</source><translation>停止</translation></message>
<message><source>Stopped</source><translation>已停止</translation></message>
<message><source>Take a picture of the view with no part in it. On a plain background you can leave that out.</source><translation>请拍摄一张没有工件的图像。背景均匀时可以省略。</translation></message>
<message><source>Take the found boxes</source><translation>采用检出的框</translation></message>
<message><source>Taken off the score in the zone</source><translation>区域内分数的扣减量</translation></message>
<message><source>Teach</source><translation>示教</translation></message>
<message><source>Teach another view first</source><translation>先示教另一个视角</translation></message>
<message><source>Teach other lines…</source><translation>示教其他印字…</translation></message>
<message><source>Teach this view on good parts to see its part here.</source><translation>用良品示教此视角后，这里会显示工件。</translation></message>
<message><source>The PLC's recipe numbers</source><translation>PLC 的配方编号</translation></message>
<message><source>The area of anything loose beside the part.</source><translation>工件旁异物的面积。</translation></message>
<message><source>The coated body's width, across the leads.</source><translation>包封本体在垂直于引线方向上的宽度。</translation></message>
<message><source>The coating's colour. It notices a part of another type.</source><translation>包封的颜色。可发现其他型号的工件。</translation></message>
<message><source>The comparison will be here</source><translation>比较结果将显示在这里</translation></message>
<message><source>The defect detector of {0} learns from three in four of the labelled parts. The rest compare the new version with it.</source><translation>{0} 的缺陷检测器用四分之三的已标注工件学习，其余的用来比较新版本与它。</translation></message>
<message><source>The good parts will be here</source><translation>良品将显示在这里</translation></message>
<message><source>The latest parts that did not pass will be here</source><translation>最近未通过的工件将显示在这里</translation></message>
<message><source>The latest rejects</source><translation>最近的剔除件</translation></message>
<message><source>The latest {0}. Scroll down for more.</source><translation>最近 {0} 件，向下滚动可查看更多。</translation></message>
<message><source>The length of the part's outline.</source><translation>工件轮廓的长度。</translation></message>
<message><source>The line should run round the whole part, leads included, and not round its shadow. If neighbours or a tape are in view, drag a box round the place to look in.</source><translation>轮廓线应包住整个工件（含引脚），而不包括阴影。如果视野中有相邻工件或编带，请拖出一个框来限定查找区域。</translation></message>
<message><source>The lines that the part must bear. Other lines must be taught on good parts.</source><translation>工件必须带有的各行印字。更换印字需要用良品重新示教。</translation></message>
<message><source>The other</source><translation>另一版本</translation></message>
<message><source>The part's area.</source><translation>工件的面积。</translation></message>
<message><source>The picture has been deleted to make room</source><translation>图片已被删除以腾出空间</translation></message>
<message><source>The same parts as last time</source><translation>使用上次的工件图片</translation></message>
<message><source>The settings are saved.</source><translation>设置已保存。</translation></message>
<message><source>The shorter lead, without its coating.</source><translation>较短引线的长度，不含包封部分。</translation></message>
<message><source>The station is sorting with {0}. Change over to {1} from the next part?</source><translation>检测站正在用 {0} 分选。要从下一件起换型到 {1} 吗？</translation></message>
<message><source>The station is using the camera. Stop it on the Inspect screen first.</source><translation>检测站正在使用相机。请先在“检测”页面停止。</translation></message>
<message><source>The station is using the camera. Stop it to change the source or the settings.</source><translation>检测站正在使用相机。请先停止，再更改图像源或设置。</translation></message>
<message><source>The station may go on sorting meanwhile. If you cancel, the same choice later goes on from where it was.</source><translation>训练期间检测站可以继续分选。取消后，以相同的选项再次训练会从中断处继续。</translation></message>
<message><source>The target fits to {0:.2f} pixels.</source><translation>标定板的拟合误差为 {0:.2f} 像素。</translation></message>
<message><source>The taught parts measure {0:.2f} to {1:.2f}.</source><translation>示教工件的测量值为 {0:.2f} 至 {1:.2f}。</translation></message>
<message><source>The thinner lead.</source><translation>较细引线的直径。</translation></message>
<message><source>The two PINs differ. Nothing was changed.</source><translation>两次输入的 PIN 码不一致，未作任何更改。</translation></message>
<message><source>The two have the same settings</source><translation>两个版本的设置相同</translation></message>
<message><source>The video has ended</source><translation>视频已结束</translation></message>
<message><source>The worst first</source><translation>最差的在前</translation></message>
<message><source>There are no named users</source><translation>尚无用户</translation></message>
<message><source>There are none</source><translation>暂无</translation></message>
<message><source>These hold for the whole part. A golden sample is a real part, marked with its name.</source><translation>这些设置适用于整个工件。标准样件是标有名称的实物工件。</translation></message>
<message><source>This adds the view {0} to {1}.</source><translation>这将为 {1} 添加视角 {0}。</translation></message>
<message><source>This is the mean good part, upright. Drag a box over any place that may vary. All is optional.</source><translation>这是摆正后的平均良品。可在允许变化的位置拖出方框。各项均为可选。</translation></message>
<message><source>This makes a new recipe.</source><translation>这将创建新配方。</translation></message>
<message><source>This needs an engineer's PIN</source><translation>此操作需要工程师的 PIN</translation></message>
<message><source>This part did not pass, but it is good.</source><translation>此工件未通过，但其实是良品。</translation></message>
<message><source>This part passed, but it is bad. If you can, drag a box round its defect.</source><translation>此工件已通过，但其实是不良品。如有可能，请在缺陷处拖出方框。</translation></message>
<message><source>This part was logged without its checks</source><translation>此工件的记录中没有检查项</translation></message>
<message><source>This recipe has not been checked.</source><translation>此配方尚未点检。</translation></message>
<message><source>This source takes no camera settings.</source><translation>此图像源没有相机设置。</translation></message>
<message><source>This teaches the view {0} again, building on {1}.</source><translation>这将以 {1} 为基础重新示教视角 {0}。</translation></message>
<message><source>This version</source><translation>此版本</translation></message>
<message><source>Thorough: it also trains a second check</source><translation>全面：另外训练第二种检查</translation></message>
<message><source>Time</source><translation>时间</translation></message>
<message><source>To add a check, choose it below and draw it on the part.</source><translation>要添加检查项，请在下方选择，再在工件上画出。</translation></message>
<message><source>To roll back, choose an older version and activate it.</source><translation>如需回滚，请选择较早的版本并启用。</translation></message>
<message><source>To the PLC</source><translation>发往 PLC</translation></message>
<message><source>Told to the PLC</source><translation>发给 PLC</translation></message>
<message><source>Topic</source><translation>主题</translation></message>
<message><source>Train</source><translation>训练</translation></message>
<message><source>Train the detector of {0}</source><translation>训练 {0} 的检测器</translation></message>
<message><source>Train the detector on a data set…</source><translation>用数据集训练检测器…</translation></message>
<message><source>Trial</source><translation>试检</translation></message>
<message><source>Trigger</source><translation>触发</translation></message>
<message><source>Triggers</source><translation>触发次数</translation></message>
<message><source>Try on a folder…</source><translation>用文件夹试检…</translation></message>
<message><source>Try on the line's last parts</source><translation>用产线最近的工件试检</translation></message>
<message><source>Try the version on a folder to see its parts here.</source><translation>用文件夹试检此版本后，其中的工件会显示在这里。</translation></message>
<message><source>Type the tolerances, and add gauges if you need more. If in doubt, leave the taught limits.</source><translation>输入公差，需要时可添加更多测量项。如无把握，请保留示教的限值。</translation></message>
<message><source>USB camera {0}</source><translation>USB 相机 {0}</translation></message>
<message><source>Unit</source><translation>单位</translation></message>
<message><source>Unlock…</source><translation>解锁…</translation></message>
<message><source>Until</source><translation>止</translation></message>
<message><source>Use up to 64 letters, digits, spaces and . + - _</source><translation>最多 64 个文字、数字、空格和 . + - _</translation></message>
<message><source>Users</source><translation>用户</translation></message>
<message><source>Usual share of failures, %</source><translation>正常不良率，%</translation></message>
<message><source>Value</source><translation>值</translation></message>
<message><source>Verdict</source><translation>判定</translation></message>
<message><source>Version</source><translation>版本</translation></message>
<message><source>Versions</source><translation>版本</translation></message>
<message><source>Video</source><translation>视频</translation></message>
<message><source>Video {0}</source><translation>视频 {0}</translation></message>
<message><source>View</source><translation>视角</translation></message>
<message><source>Views</source><translation>视角</translation></message>
<message><source>Waiting for a frame…</source><translation>正在等待图像…</translation></message>
<message><source>Waiting for a part</source><translation>等待工件</translation></message>
<message><source>What happened</source><translation>事件</translation></message>
<message><source>What teaching finds will be here</source><translation>示教结果将显示在这里</translation></message>
<message><source>What to check</source><translation>检查内容</translation></message>
<message><source>What was learned</source><translation>学习到的内容</translation></message>
<message><source>Which view shows the defect?</source><translation>缺陷在哪个视角？</translation></message>
<message><source>Who</source><translation>人员</translation></message>
<message><source>Whole part</source><translation>整个工件</translation></message>
<message><source>Why parts did not pass</source><translation>未通过的原因</translation></message>
<message><source>Width of the part, leads included, mm</source><translation>工件宽度（含引线），mm</translation></message>
<message><source>With a PIN, only those who know it can change recipes and limits. Leave it empty for none.</source><translation>设置 PIN 码后，只有知道它的人才能修改配方和限值。留空表示不使用。</translation></message>
<message><source>With the simulated PLC, its conveyor and bins are shown here</source><translation>使用模拟 PLC 时，这里显示其传送带和料箱</translation></message>
<message><source>With {0}, not logged:</source><translation>{0} 的结果（不记录）：</translation></message>
<message><source>Within the part. It notices a failing light.</source><translation>工件内部的对比度。可发现光源衰减。</translation></message>
<message><source>Work is still running. Close the window and cancel it?</source><translation>仍有任务在运行。要关闭窗口并取消任务吗？</translation></message>
<message><source>Worst verdict first</source><translation>判定从差到好</translation></message>
<message><source>Would change</source><translation>判定变化</translation></message>
<message><source>Wrong verdict…</source><translation>判定有误…</translation></message>
<message><source>Wrote {0}</source><translation>已写入 {0}</translation></message>
<message><source>Yield</source><translation>良率</translation></message>
<message><source>Yield of {0} parts</source><translation>{0} 件的良率</translation></message>
<message><source>Yield over time</source><translation>良率趋势</translation></message>
<message><source>Yield over time, %</source><translation>良率趋势（%）</translation></message>
<message><source>Zone</source><translation>区域</translation></message>
<message><source>Zone {0}</source><translation>区域 {0}</translation></message>
<message><source>active</source><translation>已启用</translation></message>
<message><source>all</source><translation>全部</translation></message>
<message><source>and {0} more</source><translation>另有 {0} 项</translation></message>
<message><source>any</source><translation>任何</translation></message>
<message><source>any time</source><translation>任何时间</translation></message>
<message><source>as the camera has it</source><translation>保持相机当前值</translation></message>
<message><source>changed, not saved</source><translation>已更改，未保存</translation></message>
<message><source>fastest</source><translation>最快</translation></message>
<message><source>ignore the zone</source><translation>忽略此区域</translation></message>
<message><source>ignored</source><translation>忽略</translation></message>
<message><source>learned</source><translation>自动学习</translation></message>
<message><source>measured only</source><translation>仅测量</translation></message>
<message><source>new</source><translation>新</translation></message>
<message><source>no</source><translation>否</translation></message>
<message><source>none</source><translation>无</translation></message>
<message><source>none so far</source><translation>暂无</translation></message>
<message><source>not active</source><translation>未启用</translation></message>
<message><source>not checked</source><translation>不检查</translation></message>
<message><source>not known</source><translation>未知</translation></message>
<message><source>not labelled</source><translation>未标注</translation></message>
<message><source>not named</source><translation>未具名</translation></message>
<message><source>old</source><translation>旧</translation></message>
<message><source>score {0:.2f}</source><translation>分数 {0:.2f}</translation></message>
<message><source>whole part</source><translation>整个工件</translation></message>
<message><source>within {0:g} ms</source><translation>{0:g} ms 以内</translation></message>
<message><source>yes</source><translation>是</translation></message>
<message><source>{0:.1%} is clipped</source><translation>{0:.1%} 过曝</translation></message>
<message><source>{0} is active.</source><translation>{0} 已启用。</translation></message>
<message><source>{0} is active. Press Start on the Inspect screen.</source><translation>{0} 已启用。请在“检测”页按“开始”。</translation></message>
<message><source>{0} is saved. Activate it to sort with it.</source><translation>{0} 已保存，启用后才会用于分选。</translation></message>
<message><source>{0} learned from {1} good parts. It is not active yet.</source><translation>{0} 学习了 {1} 件良品，尚未启用。</translation></message>
<message><source>{0} of {1}</source><translation>{0} / {1}</translation></message>
<message><source>{0} of {1} bad parts pass.</source><translation>{1} 件不良品中有 {0} 件漏检。</translation></message>
<message><source>{0} others</source><translation>其他 {0} 项</translation></message>
<message><source>{0}, bin {1}, acknowledged</source><translation>{0}，料箱 {1}，已确认</translation></message>
<message><source>{0}, bin {1}, not acknowledged</source><translation>{0}，料箱 {1}，未确认</translation></message>
<message><source>{0}: {1}</source><translation>{0}：{1}</translation></message>
<message><source>{YYWW} is a date code, {LOT} the lot's code, and {###} any three digits.</source><translation>{YYWW} 表示日期码，{LOT} 表示批号，{###} 表示任意三位数字。</translation></message>
<message><source>⚠ A marking has up to 8 lines of 40 characters. In braces use only LOT, YY, MM, WW, DD, # and ?.</source><translation>⚠ 印字最多 8 行，每行 40 个字符。花括号内只能用 LOT、YY、MM、WW、DD、# 和 ?。</translation></message>
<message><source>⚠ The new version passes more bad parts.</source><translation>⚠ 新版本漏检的不良品更多。</translation></message>
<message><source>⚠ The recipe's zones do not fit these pictures, and will be dropped. Draw them again.</source><translation>⚠ 配方原有的区域不适用于这些图片，将被删除。请重新绘制。</translation></message>
<message><source>⚠ This view's good parts did not show them. A part passes only if some view does.</source><translation>⚠ 此视角的良品上没有看到这些印字。必须有某个视角看到，工件才能通过。</translation></message>
<message><source>⚠ {0:.1%} is clipped: lower the exposure</source><translation>⚠ {0:.1%} 过曝：请降低曝光</translation></message>
</context>
<context>
<name>Word</name>
<message><source>Capturing</source><translation>正在采集</translation></message>
<message><source>Cutting out</source><translation>正在裁切</translation></message>
<message><source>Evaluating</source><translation>正在评估</translation></message>
<message><source>Finding the parts</source><translation>正在查找工件</translation></message>
<message><source>GPU</source><translation>GPU</translation></message>
<message><source>Gauging</source><translation>正在测量</translation></message>
<message><source>Judging the labelled parts</source><translation>正在判定已标注的工件</translation></message>
<message><source>Reading</source><translation>正在读取</translation></message>
<message><source>Remembering</source><translation>正在记忆</translation></message>
<message><source>Rendering</source><translation>正在渲染</translation></message>
<message><source>Teaching Var-MNDR</source><translation>正在示教 Var-MNDR</translation></message>
<message><source>Training DAER-YOLO</source><translation>正在训练 DAER-YOLO</translation></message>
<message><source>Trying the defective examples</source><translation>正在试检不良样例</translation></message>
<message><source>active</source><translation>启用版本</translation></message>
<message><source>alarm</source><translation>报警</translation></message>
<message><source>alarms</source><translation>报警</translation></message>
<message><source>anomaly</source><translation>异常</translation></message>
<message><source>area</source><translation>面积</translation></message>
<message><source>bad</source><translation>不良品</translation></message>
<message><source>bin</source><translation>料箱</translation></message>
<message><source>blueness</source><translation>偏蓝度</translation></message>
<message><source>body height</source><translation>本体高度</translation></message>
<message><source>bottom</source><translation>下方</translation></message>
<message><source>brightness</source><translation>亮度</translation></message>
<message><source>calibration</source><translation>标定</translation></message>
<message><source>camera</source><translation>相机</translation></message>
<message><source>change</source><translation>更改</translation></message>
<message><source>changed</source><translation>更改</translation></message>
<message><source>changeover</source><translation>换型</translation></message>
<message><source>check</source><translation>点检</translation></message>
<message><source>cloned</source><translation>复制</translation></message>
<message><source>contour deformation</source><translation>轮廓变形</translation></message>
<message><source>contrast</source><translation>对比度</translation></message>
<message><source>corrected</source><translation>纠正</translation></message>
<message><source>deadline</source><translation>时限</translation></message>
<message><source>deadline ms</source><translation>时限（ms）</translation></message>
<message><source>defects</source><translation>缺陷</translation></message>
<message><source>diameter</source><translation>直径</translation></message>
<message><source>disc</source><translation>圆片</translation></message>
<message><source>due</source><translation>待点检</translation></message>
<message><source>edge contact</source><translation>触边</translation></message>
<message><source>edge damage</source><translation>边缘破损</translation></message>
<message><source>empty</source><translation>无料</translation></message>
<message><source>engineer</source><translation>工程师</translation></message>
<message><source>error</source><translation>错误</translation></message>
<message><source>exposure us</source><translation>曝光（µs）</translation></message>
<message><source>faces</source><translation>正反面</translation></message>
<message><source>gain</source><translation>增益</translation></message>
<message><source>gap</source><translation>中断</translation></message>
<message><source>gauges</source><translation>尺寸</translation></message>
<message><source>golden</source><translation>标准样件</translation></message>
<message><source>good</source><translation>良品</translation></message>
<message><source>height</source><translation>高度</translation></message>
<message><source>imported</source><translation>导入</translation></message>
<message><source>inspection</source><translation>检测</translation></message>
<message><source>lead diameter</source><translation>引线直径</translation></message>
<message><source>lead length</source><translation>引线长度</translation></message>
<message><source>lead pitch</source><translation>引线间距</translation></message>
<message><source>lead splay</source><translation>引线张开</translation></message>
<message><source>least size</source><translation>最小尺寸</translation></message>
<message><source>lines</source><translation>行</translation></message>
<message><source>log</source><translation>记录</translation></message>
<message><source>loose matter</source><translation>异物</translation></message>
<message><source>marked</source><translation>印字面</translation></message>
<message><source>marking</source><translation>印字</translation></message>
<message><source>memory</source><translation>工件记忆</translation></message>
<message><source>missing bottom</source><translation>底部缺料</translation></message>
<message><source>name</source><translation>名称</translation></message>
<message><source>operator</source><translation>操作员</translation></message>
<message><source>outline deviation</source><translation>轮廓偏差</translation></message>
<message><source>part</source><translation>工件</translation></message>
<message><source>part memory</source><translation>工件记忆</translation></message>
<message><source>parts</source><translation>工件数</translation></message>
<message><source>pass</source><translation>合格</translation></message>
<message><source>pattern misalignment</source><translation>印字偏移</translation></message>
<message><source>perimeter</source><translation>周长</translation></message>
<message><source>pictures</source><translation>图片</translation></message>
<message><source>pinhole</source><translation>针孔</translation></message>
<message><source>pitting</source><translation>麻点</translation></message>
<message><source>plain</source><translation>无字面</translation></message>
<message><source>plant</source><translation>工厂系统</translation></message>
<message><source>plc</source><translation>PLC</translation></message>
<message><source>points</source><translation>位置</translation></message>
<message><source>poor coating</source><translation>包封不良</translation></message>
<message><source>recipe</source><translation>配方</translation></message>
<message><source>redness</source><translation>偏红度</translation></message>
<message><source>reject</source><translation>剔除</translation></message>
<message><source>review</source><translation>复核</translation></message>
<message><source>rework</source><translation>返工</translation></message>
<message><source>run down</source><translation>包封下垂</translation></message>
<message><source>runtime</source><translation>运行时</translation></message>
<message><source>sample</source><translation>样件</translation></message>
<message><source>shadow</source><translation>影子模式</translation></message>
<message><source>sharpness</source><translation>清晰度</translation></message>
<message><source>skipped</source><translation>已跳过</translation></message>
<message><source>surface contamination</source><translation>表面污染</translation></message>
<message><source>taught</source><translation>示教</translation></message>
<message><source>tolerances</source><translation>公差</translation></message>
<message><source>top</source><translation>上方</translation></message>
<message><source>trigger</source><translation>触发</translation></message>
<message><source>var mndr</source><translation>Var-MNDR</translation></message>
<message><source>views</source><translation>视角</translation></message>
<message><source>width</source><translation>宽度</translation></message>
<message><source>wrong part</source><translation>错料</translation></message>
<message><source>zones</source><translation>区域</translation></message>
</context>
<context>
<name>Message</name>
<message><source>a_bad_part</source><translation>一件不良品</translation></message>
<message><source>a_good_part</source><translation>一件良品</translation></message>
<message><source>above_range</source><translation>{label} {value} 高于示教范围 {low} 至 {high}</translation></message>
<message><source>above_tolerance</source><translation>{label} {value} 高于上限 {limit}</translation></message>
<message><source>alarm_brighter</source><translation>图像比示教时亮：请检查光源和曝光</translation></message>
<message><source>alarm_colour</source><translation>颜色与示教时不同：请检查光源、白平衡和包封料</translation></message>
<message><source>alarm_darker</source><translation>图像比示教时暗：请检查光源和曝光</translation></message>
<message><source>alarm_dirt</source><translation>异常反复出现在图像的 {x}, {y} 处：请清洁镜头或该处的背景</translation></message>
<message><source>alarm_focus</source><translation>图像不如示教时清晰：请检查对焦并擦拭镜头</translation></message>
<message><source>alarm_in_a_row</source><translation>连续 {count} 件未通过：请检查工件型号、送料器和光源</translation></message>
<message><source>alarm_mixed</source><translation>混料：请检查送料器和批次（{reason}）</translation></message>
<message><source>alarm_position</source><translation>工件位置与示教时不同：请检查相机支架和导轨</translation></message>
<message><source>alarm_rate</source><translation>不良率从 {usual:.1%} 升至 {share:.0%}：可从最常见的缺陷查找原因</translation></message>
<message><source>all_learned</source><translation>{version} 已学习过 {sets} 的全部图片：请用其他图片评估</translation></message>
<message><source>all_well</source><translation>全部在限值内</translation></message>
<message><source>and_also</source><translation>{first}，而且{second}</translation></message>
<message><source>and_more</source><translation>{news}，另有 {count} 项</translation></message>
<message><source>anomaly</source><translation>异常：分数 {score}，{verdict}限值 {limit}</translation></message>
<message><source>archive_damaged</source><translation>{archive} 已损坏（{cause}）：请重新导出</translation></message>
<message><source>archive_lacks</source><translation>{archive} 不是配方：其中缺少 {file}</translation></message>
<message><source>archive_odd_file</source><translation>{archive} 含有不属于配方的 {file}：请重新导出</translation></message>
<message><source>archive_too_large</source><translation>{archive} 不是配方：其文件超过 {most} 个，或大于 1 GB</translation></message>
<message><source>archive_unreadable</source><translation>{archive} 已损坏或不是配方（{cause}）：请重新导出</translation></message>
<message><source>bad_gauge_name</source><translation>测量项的名称在此视角中不能重复，且最多由 32 个 a 至 z 的字母和数字组成</translation></message>
<message><source>bad_recipe_name</source><translation>“{name}”不能作为配方名：最多 64 个文字、数字、空格和 . + - _</translation></message>
<message><source>bad_region</source><translation>查找区域必须位于 {width}×{height} 的图像内，且每边至少 16 像素</translation></message>
<message><source>bad_user_name</source><translation>用户名应为 1 至 {most} 个字符</translation></message>
<message><source>bad_without_defect</source><translation>{picture} 位于不良品之中，但 {origin} 没有给它标缺陷：请改正其一</translation></message>
<message><source>bad_would_pass</source><translation>不良品 {names} 现在会通过</translation></message>
<message><source>below_range</source><translation>{label} {value} 低于示教范围 {low} 至 {high}</translation></message>
<message><source>below_tolerance</source><translation>{label} {value} 低于下限 {limit}</translation></message>
<message><source>blot_passed</source><translation>{count} 件带有占 {share} 面积污斑的工件中，它放过了 {passed} 件</translation></message>
<message><source>body_cut_off</source><translation>本体没有完整地处于视野中</translation></message>
<message><source>both_limits_needed</source><translation>此项检查的两个限值都必须填写</translation></message>
<message><source>box_invalid</source><translation>{origin} 第 {box} 个框：没有名称、没有面积，或位于 {width}×{height} 的图片之外；请改正或删除</translation></message>
<message><source>box_outside</source><translation>框必须位于 {width}×{height} 的图片内，且先给出左上角</translation></message>
<message><source>boxes_to_learn</source><translation>待学习的框：{boxes}。良品：{good}。</translation></message>
<message><source>building_on</source><translation>将以 {base} 为基础。如要以更新的版本为基础，请给出 --recipe {name}@{newest}。</translation></message>
<message><source>camera_away</source><translation>相机已断开</translation></message>
<message><source>camera_frozen</source><translation>相机重复发送了先前的图像</translation></message>
<message><source>camera_in_order</source><translation>相机已恢复正常</translation></message>
<message><source>camera_not_opened</source><translation>无法打开相机（{cause}）：请关闭正在使用它的程序</translation></message>
<message><source>camera_not_pipelined</source><translation>流水线方式需要接在触发线上、时钟可锁存的相机：请设置 camera.trigger，或改用 modbus.form=handshake</translation></message>
<message><source>camera_shared</source><translation>两个视角使用了同一台相机：请为每个视角指定各自的相机</translation></message>
<message><source>camera_without_view</source><translation>配方没有视角 {view}，该相机所拍的一面将无人检查</translation></message>
<message><source>cameras_unpaired</source><translation>这些相机的图像无法配对成工件：请由 PLC 触发，或全部使用软件触发的相机、文件夹、监视文件夹或模拟器中的同一种</translation></message>
<message><source>cannot_be_corrected</source><translation>{version} 没有可纠正的工件记忆：请先用良品示教</translation></message>
<message><source>cannot_listen</source><translation>Modbus 无法监听 {address}：请填写本机地址，以及空闲且允许使用的端口</translation></message>
<message><source>capture_failed</source><translation>相机出错：{cause}</translation></message>
<message><source>cell_unclear</source><translation>{origin}：“{cell}”没有说明工件是否良好：请写 good 或缺陷名称</translation></message>
<message><source>changed_between_views</source><translation>此工件的各视角之间发生了换型</translation></message>
<message><source>changed_over</source><translation>检测站已换型到 {recipe}</translation></message>
<message><source>changed_under_trigger</source><translation>Trigger 置位期间改变了工件编号或视角</translation></message>
<message><source>changeover_ordered</source><translation>已下令从 {old} 换型到 {new}</translation></message>
<message><source>check_failed</source><translation>{recipe} 的标准样件点检未通过：{wrong}</translation></message>
<message><source>check_in_order</source><translation>点检已恢复正常</translation></message>
<message><source>check_needed</source><translation>需要标准样件点检，因为{cause}</translation></message>
<message><source>check_passed</source><translation>{recipe} 的标准样件点检已通过</translation></message>
<message><source>classes_unnamed</source><translation>没有文件给出 {path} 的类别：请添加 classes.txt，每行一个名称</translation></message>
<message><source>coating_end_not_found</source><translation>未找到引线上包封的终点</translation></message>
<message><source>code_while_loading</source><translation>正在加载配方：请稍后再输入批号</translation></message>
<message><source>copies_left_out</source><translation>已排除 {count} 张与其他图片完全相同的图片。</translation></message>
<message><source>crossed_unseen</source><translation>{cause}；可能有工件未被拍到</translation></message>
<message><source>cuda_unusable</source><translation>无法使用 CUDA：{cause}</translation></message>
<message><source>cut_off_before_told</source><translation>检测站被中断，无法确认 PLC 已读取判定</translation></message>
<message><source>cvat_video</source><translation>{path} 是 CVAT 的视频格式：请导出为“CVAT for images”</translation></message>
<message><source>deadline_missed</source><translation>判定超过了 {ms:g} ms 的时限</translation></message>
<message><source>defect</source><translation>{label}，置信度 {confidence}</translation></message>
<message><source>defective_tried</source><translation>{count} 个不良示例中有 {before} 个通过了最初的限值，现在有 {now} 个通过。</translation></message>
<message><source>defects</source><translation>{label} ×{count}，置信度 {confidence}</translation></message>
<message><source>defects_unmarked</source><translation>{path} 中的缺陷没有框或掩膜：请标注它们，或使用 `varispect teach`</translation></message>
<message><source>delay_unknown</source><translation>相机不提供准确时间，其延迟仍在测量中：请只在 TriggerAck 时触发相机</translation></message>
<message><source>detector_follows</source><translation>每张图片有一个工件，检测器将跟随它。--whole-frame 则会检测整幅图。</translation></message>
<message><source>detector_left_out</source><translation>缺陷检测器不适用于这些图片，已排除：请重新训练。</translation></message>
<message><source>detector_not_a_number</source><translation>缺陷检测器的输出不是数字</translation></message>
<message><source>detector_trained</source><translation>已用 {steps} 步学习了 {count} 张图片。</translation></message>
<message><source>diverged</source><translation>训练发散：请换一个 --seed 重新开始</translation></message>
<message><source>driver_crashed</source><translation>相机驱动已崩溃</translation></message>
<message><source>driver_failed</source><translation>相机驱动出错：{cause}</translation></message>
<message><source>driver_silent</source><translation>相机驱动没有响应</translation></message>
<message><source>drops_models</source><translation>它去掉了 {active} 的 {models}</translation></message>
<message><source>edge_not_found</source><translation>未找到其边缘</translation></message>
<message><source>ended_before_read</source><translation>PLC 读取判定之前运行已结束</translation></message>
<message><source>engineer_needed</source><translation>只有操作员时将无人能做更改：请先添加工程师</translation></message>
<message><source>examples_kept</source><translation>已保留 {base} 的 {count} 个样例。</translation></message>
<message><source>examples_left_out</source><translation>{base} 的 {count} 个样例不适用于本次示教，已排除。</translation></message>
<message><source>failed</source><translation>{label}未通过</translation></message>
<message><source>feature_choices</source><translation>可用值为 {choices}</translation></message>
<message><source>feature_manual</source><translation>请查阅相机手册</translation></message>
<message><source>feature_missing</source><translation>相机没有 {name}：请从相机设置中去掉</translation></message>
<message><source>feature_not_kept</source><translation>{name} 设置为 {wanted} 后，相机的值为 {found}：请设置相机能接受的值</translation></message>
<message><source>feature_range</source><translation>可用范围为 {least:g} 至 {most:g}</translation></message>
<message><source>feature_refused</source><translation>相机不接受 {name} {value}：{remedy}</translation></message>
<message><source>feature_steps</source><translation>可用范围为 {least} 至 {most}，步长 {step}</translation></message>
<message><source>file_empty</source><translation>{path} 是空的</translation></message>
<message><source>file_too_large</source><translation>{path} 超过了此类文件的上限 {most} MB</translation></message>
<message><source>finds_nothing</source><translation>它的检测器几乎检不出已标注的缺陷</translation></message>
<message><source>flag_not_ticked</source><translation>{path} 没有图形，且标志“{flag}”未勾选：请勾选一个标志</translation></message>
<message><source>folder_for_each_view</source><translation>此配方有多个视角：请选择为每个视角各含一个子文件夹的文件夹，子文件夹名为 {views}</translation></message>
<message><source>folder_not_empty</source><translation>{folder} 不是空文件夹：请选择新的文件夹</translation></message>
<message><source>follows_its_part</source><translation>{base} 已示教为跟随工件：请去掉 --whole-frame，或训练新配方</translation></message>
<message><source>forgets_classes</source><translation>它不再识别 {classes}，而 {active} 能检出并分选它们</translation></message>
<message><source>format_not_read</source><translation>不支持 {path} 的格式：请保存为 PNG、TIFF、BMP 或 JPEG</translation></message>
<message><source>frame_before_trigger</source><translation>图像早于触发到达</translation></message>
<message><source>frame_depth</source><translation>图像最多只用了 16 位中的 12 位，而配方不是按此位深示教的：请重新示教，或设置 frame.levels</translation></message>
<message><source>frame_incomplete</source><translation>图像不完整：请检查线缆</translation></message>
<message><source>frame_lost</source><translation>相机丢失了此帧</translation></message>
<message><source>frame_monochrome</source><translation>图像为黑白，而配方是用彩色图像示教的</translation></message>
<message><source>frame_not_tied</source><translation>无法确定图像对应哪次触发</translation></message>
<message><source>frame_number_jumped</source><translation>相机的帧号跳过了 {count}</translation></message>
<message><source>frame_number_repeated</source><translation>相机重复了先前的帧号</translation></message>
<message><source>frame_numbers_repeat</source><translation>相机不断重复帧号</translation></message>
<message><source>frame_size</source><translation>图像为 {size}，而配方是用 {taught} 示教的</translation></message>
<message><source>frame_too_short</source><translation>该帧只有 {count} 字节，不足以构成 {name} 格式的 {width}×{height} 图像</translation></message>
<message><source>frames_bridged</source><translation>跟踪工件期间有 {count} 帧丢失或不可用</translation></message>
<message><source>frames_untriggered</source><translation>相机未经触发就发送图像：请检查它的其他触发功能</translation></message>
<message><source>gauge_does_not_fit</source><translation>测量项 {name} 是在形状或大小不同的工件上放置的：请先删除它，示教后再重新放置</translation></message>
<message><source>good_parts_not_gauged</source><translation>{parts} 件良品中有 {count} 件无法测量{label}，它们不会通过：{cause}</translation></message>
<message><source>good_parts_untaught</source><translation>无法示教良品：{cause}。</translation></message>
<message><source>good_with_defect</source><translation>{picture} 位于良品之中，但 {origin} 给它标了缺陷：请改正其一</translation></message>
<message><source>good_would_fail</source><translation>{known} 件已知良品中有 {count} 件现在不会通过</translation></message>
<message><source>gpu_disagrees</source><translation>GPU 流水线与原生 torch 对 {file} 的结果不一致：请使用 --runtime openvino</translation></message>
<message><source>gpu_failed</source><translation>GPU 出错（{cause}）：请重启工位，或使用 --runtime openvino</translation></message>
<message><source>gpu_in_order</source><translation>GPU 已恢复正常</translation></message>
<message><source>gpu_unused</source><translation>显卡未被使用，检测站因此较慢：请查看 `varispect doctor`</translation></message>
<message><source>in_line</source><translation>{path} 第 {line} 行：{cause}</translation></message>
<message><source>in_view</source><translation>{view}：{reason}</translation></message>
<message><source>inactive_chosen</source><translation>选用了未启用的 {version} 进行分选</translation></message>
<message><source>inspection_failed</source><translation>检测出错：{cause}</translation></message>
<message><source>install_producer</source><translation>{missing}：请安装相机厂商的驱动，或给出其 .cti 文件的路径</translation></message>
<message><source>jpeg_damaged</source><translation>{path} 已损坏、不完整或不是正常的 JPEG 文件（{cause}）</translation></message>
<message><source>known_changed</source><translation>{known} 件已知工件中有 {count} 件的判定改变。</translation></message>
<message><source>knows_no_good</source><translation>它不认识良品，任何没见过的缺陷都会通过（请给出 --good）</translation></message>
<message><source>label_ambiguous</source><translation>{what} 可能属于 {files} 中的任何一个：请重命名</translation></message>
<message><source>label_contradicts</source><translation>{origin} 称 {picture} 为良品，却又给它标了缺陷：请改正</translation></message>
<message><source>labelled_picture_missing</source><translation>{path} 提到的 {picture} 不在 {folder} 中：请改正</translation></message>
<message><source>labels_disagree</source><translation>{one} 没有给 {picture} 标缺陷，而 {other} 标了：请改正其一</translation></message>
<message><source>labels_invalid</source><translation>{origin} 不是有效的 {form}（{cause}）：请改正或重新导出</translation></message>
<message><source>lacks_view</source><translation>它缺少 {active} 的视角 {view}</translation></message>
<message><source>last_check_failed</source><translation>上次点检未通过</translation></message>
<message><source>lead_cut_off</source><translation>引线超出视野</translation></message>
<message><source>lead_edge_not_found</source><translation>未找到引线的边缘</translation></message>
<message><source>lead_not_found</source><translation>未找到引线</translation></message>
<message><source>lead_unlike_taught</source><translation>{label} {value} 与示教工件相差很大</translation></message>
<message><source>leads_out_of_view</source><translation>引线超出视野，因此不测量其长度和张开量。</translation></message>
<message><source>leads_touch</source><translation>引线相碰或交叉</translation></message>
<message><source>learned_left_out</source><translation>已略去 {version} 学习过的 {count} 张图片。</translation></message>
<message><source>left_out_boxes</source><translation>已略去 {files} 中不在工件上的框。</translation></message>
<message><source>left_out_empty</source><translation>因未找到工件而排除：{files}。</translation></message>
<message><source>left_out_odd</source><translation>因与其余图片明显不同而排除：{files}。见 {folder}；如果确为良品，请使用 --keep-odd。</translation></message>
<message><source>left_out_unfit</source><translation>因没有示教尺寸的工件或缺陷没有框而略去：{files}。</translation></message>
<message><source>library_missing</source><translation>{target} 需要额外的库：请连同 `postgres` 或 `mqtt` 选项安装 Varispect</translation></message>
<message><source>limits_out_of_order</source><translation>第一个限值必须小于第二个</translation></message>
<message><source>limits_set</source><translation>限值：复核 {review}，剔除 {reject}。{count} 件未参与学习的良品中有 {failed} 件会被误判，真实比例最高可能为 {share}。仅凭良品无法知道会漏检多少不良品，请用 `varispect evaluate` 测量。</translation></message>
<message><source>line_not_borne</source><translation>良品上没有“{line}”这一行：{seen}</translation></message>
<message><source>line_unreadable</source><translation>良品上的“{line}”无法识别：请改善光照或对焦</translation></message>
<message><source>list</source><translation>{one}，{other}</translation></message>
<message><source>log_damaged</source><translation>记录 {path} 已损坏（{cause}）：请运行 `varispect backup`，再恢复到新的工作目录</translation></message>
<message><source>log_in_order</source><translation>记录已恢复正常</translation></message>
<message><source>log_lost</source><translation>记录 {path} 已被删除或替换：请重新启动检测站</translation></message>
<message><source>log_newer</source><translation>日志 {path} 来自更新的 Varispect：请升级本工位</translation></message>
<message><source>log_salvaged</source><translation>备份中的记录已损坏（{cause}）：已从中救回 {count} 条检测结果，原文件保留为 {name}</translation></message>
<message><source>log_unusable</source><translation>无法使用记录 {path}（{cause}）：请检查磁盘和文件</translation></message>
<message><source>look_too_rare</source><translation>外观为“{look}”的图片太少（{files}）：请增加此类图片，或将其移除</translation></message>
<message><source>looks_found</source><translation>工件有多种外观，将分别示教：{looks}。</translation></message>
<message><source>loose_matter</source><translation>工件旁有 {size} 的异物</translation></message>
<message><source>lot_changed</source><translation>批次现为“{lot}”</translation></message>
<message><source>lot_code_changed</source><translation>批号现为“{code}”</translation></message>
<message><source>lot_held</source><translation>批次 {lot} 已冻结</translation></message>
<message><source>lot_released</source><translation>批次 {lot} 已解冻</translation></message>
<message><source>lower_map</source><translation>它的 mAP50 为 {map}，而 {active} 为 {before}</translation></message>
<message><source>made_from</source><translation>{news}，基于 {base}</translation></message>
<message><source>many_escapes</source><translation>{count} 件不良品中有 {passed} 件通过</translation></message>
<message><source>many_false_rejects</source><translation>{count} 件良品中有 {failed} 件未通过</translation></message>
<message><source>marker_damaged</source><translation>{path} 中没有版本号：请运行 `varispect recipes activate {name}@N`</translation></message>
<message><source>marking_invalid</source><translation>印字读作 {read}，不是有效的 {expected}</translation></message>
<message><source>marking_misread</source><translation>印字读作 {read}，而不是 {expected}</translation></message>
<message><source>marking_missing</source><translation>印字 {expected} 缺失或无法识别</translation></message>
<message><source>marking_not_borne</source><translation>良品上没有“{line}”：请核对，或给出 --marking {none}</translation></message>
<message><source>marking_odd</source><translation>印字读作 {read}，但有字符与示教时不同</translation></message>
<message><source>marking_read</source><translation>良品的印字读作：{lines}。如果其中有日期码或批号，请将其设为字段后重新示教。</translation></message>
<message><source>marking_taught</source><translation>{count} 件良品中有 {passed} 件通过了印字验证。</translation></message>
<message><source>marking_unclear</source><translation>印字 {expected} 不清晰：可能是 {read}</translation></message>
<message><source>marking_unseen</source><translation>所有视角都没有看到印字</translation></message>
<message><source>marking_weak</source><translation>{line} 难以识别且变化很大，个别字符错误可能无法发现：请改善光照。</translation></message>
<message><source>marking_wrong</source><translation>错料：印字读作 {read}，而不是 {expected}</translation></message>
<message><source>mask_size</source><translation>{mask} 与 {picture} 的尺寸不同：请重新导出</translation></message>
<message><source>memory_filled</source><translation>工件记忆学习了 {count} 件良品，以便拦下未标注的缺陷。</translation></message>
<message><source>missed_trigger</source><translation>漏触发：{cause}</translation></message>
<message><source>more_escapes</source><translation>有 {count} 件不良品通过，而 {active} 为 {before} 件</translation></message>
<message><source>more_false_rejects</source><translation>有 {count} 件良品未通过，而 {active} 为 {before} 件</translation></message>
<message><source>needs_simulated_plc</source><translation>只有模拟 PLC 能驱动模拟触发线：请给出 --simulated-plc</translation></message>
<message><source>never_in_view</source><translation>工件经过时始终不完整：请为工件导向，或提高帧率</translation></message>
<message><source>no_camera_found</source><translation>未找到相机：请检查电源和线缆，并查看 `varispect cameras`</translation></message>
<message><source>no_classes</source><translation>{path} 没有列出类别：请在其中写上 `names: [first, second]`</translation></message>
<message><source>no_defect_on_part</source><translation>没有任何标注的缺陷位于该配方的工件上：请检查标注，或训练新配方</translation></message>
<message><source>no_detector_to_start</source><translation>{version} 没有可作为起点的缺陷检测器：请指定一个有检测器的配方</translation></message>
<message><source>no_example</source><translation>{name} 不能作为示例：{reason}</translation></message>
<message><source>no_frame_after_trigger</source><translation>触发后没有收到图像</translation></message>
<message><source>no_frames</source><translation>相机没有发送图像</translation></message>
<message><source>no_labelled_defects</source><translation>{path} 没有可供训练的已标注缺陷：`varispect check` 会说明找到了什么</translation></message>
<message><source>no_length_gauge</source><translation>该视角没有名为“{name}”的长度量规</translation></message>
<message><source>no_new_part_id</source><translation>触发时没有新的工件编号</translation></message>
<message><source>no_part</source><translation>视野中没有工件</translation></message>
<message><source>no_part_in_most</source><translation>{files} 中没有找到工件：请使用对比明显的背景，给出 --background，或用 --whole-frame 检测整幅图</translation></message>
<message><source>no_picture_of_name</source><translation>没有同名的图片</translation></message>
<message><source>no_pictures_in_folder</source><translation>{folder} 中没有图片：请选择含 BMP、PNG、JPEG、TIFF 或 WebP 文件的文件夹</translation></message>
<message><source>no_producers</source><translation>{variable} 中没有 GenTL 驱动</translation></message>
<message><source>no_room_for_pictures</source><translation>没有空间保存图片：请处理复核队列、解冻批次或增加空间</translation></message>
<message><source>no_such_lot</source><translation>记录中没有批次“{lot}”的工件：请检查批次名称</translation></message>
<message><source>no_such_producer</source><translation>找不到 GenTL 驱动 {name}</translation></message>
<message><source>no_such_property</source><translation>OpenCV 没有相机属性 {name}：请给出不带 CAP_PROP_ 的名称，例如 EXPOSURE</translation></message>
<message><source>no_such_recipe</source><translation>没有配方“{name}”（现有：{known}）：请先示教</translation></message>
<message><source>no_such_serial</source><translation>没有序列号为 {serial} 的相机：现有 {seen}</translation></message>
<message><source>no_such_user</source><translation>没有用户“{name}”</translation></message>
<message><source>no_text_on_them</source><translation>上面读不出文字</translation></message>
<message><source>no_text_read</source><translation>良品上读不出文字：请逐行输入印字</translation></message>
<message><source>no_upright_picture</source><translation>该视角没有可放置量规的摆正图：请先用良品示教</translation></message>
<message><source>none_catches</source><translation>没有可用的限值能拦下 {files}：请改善照明，或训练检测器。</translation></message>
<message><source>none_caught</source><translation>在未参与学习的良品上叠加灰度差为 {contrast} 的斑点时，连直径 {size} 的斑点也有漏检。</translation></message>
<message><source>none_labelled</source><translation>“{recipe}”还没有已标注的工件：请在“复核”页标注一些良品或不良品</translation></message>
<message><source>not_a_camera</source><translation>“{spec}”不是相机：请使用 genicam:PRODUCER.cti[#SERIAL]、video:PATH_OR_INDEX、folder:PATH、watch:PATH 或 simulator</translation></message>
<message><source>not_a_data_set</source><translation>{folder} 不是数据集：请把图片分到 good 和 bad 文件夹，或提供 YOLO、Pascal VOC、COCO、CVAT、LabelMe、Label Studio、CreateML、CSV 标注或掩膜{others}</translation></message>
<message><source>not_a_file</source><translation>{path} 不是文件：请检查路径</translation></message>
<message><source>not_a_folder</source><translation>{folder} 不是文件夹：请检查路径</translation></message>
<message><source>not_a_number</source><translation>“{text}”不是数字：请写成 11.5 这样的形式</translation></message>
<message><source>not_an_engineer</source><translation>此操作需要工程师，而 {name} 是操作员</translation></message>
<message><source>not_convertible</source><translation>torch {torch} 无法为 OpenVINO {openvino} 转换 {file}（{cause}）：请升级两者，或使用 --runtime torch</translation></message>
<message><source>not_csv</source><translation>{path} 不是有效的 CSV（{cause}）：请重新导出</translation></message>
<message><source>not_gauged</source><translation>无法测量{label}：{cause}</translation></message>
<message><source>not_json</source><translation>{path} 不是有效的 JSON（{cause}）：请重新导出</translation></message>
<message><source>not_judged</source><translation>{cause}，而这些部分不会被检测</translation></message>
<message><source>not_measured</source><translation>无法测量{label}</translation></message>
<message><source>not_read_in_time</source><translation>PLC 未在 {ms:g} ms 的时限内读取判定</translation></message>
<message><source>not_ready</source><translation>未就绪：{cause}</translation></message>
<message><source>not_sorting</source><translation>检测站没有在分选</translation></message>
<message><source>not_their_pin</source><translation>这不是 {name} 的 PIN</translation></message>
<message><source>not_toml</source><translation>{path} 不是 UTF-8 编码的 TOML：{cause}</translation></message>
<message><source>not_utf8</source><translation>{path} 不是 UTF-8 文本：请以 UTF-8 保存</translation></message>
<message><source>not_validated</source><translation>没有剩余的已标注缺陷可供验证：请对其他图片运行 `varispect evaluate`。</translation></message>
<message><source>not_xml</source><translation>{path} 不是有效的 XML（{cause}）：请重新导出</translation></message>
<message><source>not_yaml</source><translation>{path} 不是有效的 YAML：{cause}</translation></message>
<message><source>nothing_to_correct</source><translation>没有可纠正的配方“{name}”：请先示教</translation></message>
<message><source>nothing_to_learn</source><translation>标注中没有可学习的内容：请在“复核”页标注判错的工件，或在 20 件以上的工件上画框并命名</translation></message>
<message><source>nothing_to_try</source><translation>没有保存此配方的工件图片：请用文件夹试检</translation></message>
<message><source>of_look</source><translation>{look}：{said}</translation></message>
<message><source>one_name</source><translation>{one} 和 {other} 同名：请移除其中一个</translation></message>
<message><source>one_side_each</source><translation>一台相机只看一面：请给一个视角 camera=top，另一个 camera=bottom</translation></message>
<message><source>only_commissioning</source><translation>模拟工件和文件只能在调试模式下分选：请在“产线”页选择调试模式</translation></message>
<message><source>operator_changed</source><translation>操作员现为“{name}”</translation></message>
<message><source>other_camera_settings</source><translation>{folder} 中的图片是用其他相机设置拍摄的：请选择新的文件夹</translation></message>
<message><source>other_form</source><translation>这些寄存器属于另一种通信方式：请设置 modbus.form</translation></message>
<message><source>other_line_borne</source><translation>良品上的印字是“{other}”，而不是“{line}”：请核对</translation></message>
<message><source>other_markings</source><translation>{parts} 件良品中有 {count} 件的印字不同，例如 {file}</translation></message>
<message><source>other_pictures</source><translation>它适用的图片与 {active} 不同</translation></message>
<message><source>outline_chosen</source><translation>工件轮廓在 {count} 张图片上试用正常。</translation></message>
<message><source>outline_in_doubt</source><translation>请注意：{cause}。请查看配方中摆正后的工件图。</translation></message>
<message><source>outline_partial</source><translation>轮廓之外还有可能属于工件的边缘</translation></message>
<message><source>outline_several</source><translation>图片中有多个工件，或工件分成了几块</translation></message>
<message><source>outline_unsteady</source><translation>背景中没有大小稳定的单个工件</translation></message>
<message><source>outline_varies</source><translation>各图片中工件轮廓差异太大，无法据此对齐</translation></message>
<message><source>part_cut_off</source><translation>工件没有完整地处于视野中</translation></message>
<message><source>part_in_no_picture</source><translation>这些图片中都没有该配方的工件：请用它们训练新配方</translation></message>
<message><source>part_in_some_views</source><translation>只有部分相机看到了工件</translation></message>
<message><source>part_too_large</source><translation>工件大于缺陷检测器训练过的所有工件</translation></message>
<message><source>parts_collided</source><translation>此工件与另一件相撞：请拉开间距</translation></message>
<message><source>parts_touch</source><translation>此工件与另一件相连：请拉开间距</translation></message>
<message><source>parts_unjudged</source><translation>{cause}；可能有工件未经检测就已通过</translation></message>
<message><source>path_missing</source><translation>{path} 不存在：请检查路径</translation></message>
<message><source>picture_damaged</source><translation>{path} 已损坏、不完整或不是图片</translation></message>
<message><source>picture_too_large</source><translation>{path} 超过 {most} MB</translation></message>
<message><source>picture_without_partner</source><translation>{path} 并非在每个视角都有同名图片：请补上，或移除这一张</translation></message>
<message><source>pictures_do_not_fit</source><translation>{path}：{cause}；请用这些图片训练新配方</translation></message>
<message><source>pictures_not_saved</source><translation>无法保存图片：{cause}</translation></message>
<message><source>pictures_reduced</source><translation>图片已缩小到 {share}。提高 --most-side 可保留更细小的缺陷。</translation></message>
<message><source>pin_needed</source><translation>此操作需要工程师的 PIN</translation></message>
<message><source>pin_removed</source><translation>PIN 已取消</translation></message>
<message><source>pin_set</source><translation>PIN 已设置</translation></message>
<message><source>pin_too_short</source><translation>PIN 至少需要 {least} 个字符</translation></message>
<message><source>pixel_format_unsupported</source><translation>不支持像素格式 {name}：请设为 Mono、Bayer、RGB 或 BGR 格式</translation></message>
<message><source>pixel_type</source><translation>{path} 的像素类型为 {type}：请以 8 位或 16 位保存</translation></message>
<message><source>plc_changing_over</source><translation>PLC 正在更换配方：请稍后再试</translation></message>
<message><source>plc_clock_unknown</source><translation>PLC 的时钟未知：PLC 必须写入其时间和回显</translation></message>
<message><source>plc_not_connected</source><translation>当前为模拟工件或文件，因此未连接 PLC</translation></message>
<message><source>producer_unloadable</source><translation>{path} 无法作为 GenTL 驱动加载（{cause}）：请重新安装</translation></message>
<message><source>property_not_kept</source><translation>相机的 {name} 设为 {value} 后实际为 {found}：请设为它支持的值</translation></message>
<message><source>rare_classes</source><translation>样本很少、检测器会经常漏检的类别：{classes}。</translation></message>
<message><source>recipe_busy</source><translation>配方“{name}”正在被另一个任务更改：请等待其结束</translation></message>
<message><source>recipe_changed_over</source><translation>已换型</translation></message>
<message><source>recipe_exists</source><translation>已有名为“{name}”的配方：请换一个名称</translation></message>
<message><source>recipe_imported</source><translation>配方来自其他检测站</translation></message>
<message><source>recipe_in_order</source><translation>配方已恢复正常</translation></message>
<message><source>recipe_loading</source><translation>正在加载配方</translation></message>
<message><source>recipe_newer</source><translation>{origin} 的格式为 {format}，来自更新的 Varispect：请升级本工位</translation></message>
<message><source>recipe_not_whole</source><translation>{origin} 不是完整的配方（{cause}）：请启用其他版本</translation></message>
<message><source>recipe_number_shared</source><translation>两个配方使用了同一编号：请分别指定</translation></message>
<message><source>recogniser_missing</source><translation>缺少文字识别器：请连同所需的 rapidocr 重新安装 Varispect</translation></message>
<message><source>reconnecting</source><translation>{cause}；正在重新连接</translation></message>
<message><source>replace_picture</source><translation>{cause}：请更换或移除它</translation></message>
<message><source>results_unread</source><translation>未确认的结果过多</translation></message>
<message><source>resumed</source><translation>被中断的运行已换型到 {recipe}，现继续使用该配方</translation></message>
<message><source>resuming</source><translation>继续上次中断的训练。如需重新开始，请给出 --fresh。</translation></message>
<message><source>rim_not_found</source><translation>未找到本体的边缘</translation></message>
<message><source>room_for_examples</source><translation>有 {count} 件已标注的工件被判错。配方还能保存 {room} 个样例。</translation></message>
<message><source>rows_wait</source><translation>{cause}；记录暂存在本机</translation></message>
<message><source>run_cut_off</source><translation>第 {run} 次运行被中断，自 {since} UTC 起没有检测</translation></message>
<message><source>run_failed</source><translation>运行出错：{cause}</translation></message>
<message><source>runtimes_disagree</source><translation>{runtime} 与原生 torch 对 {file} 的结果不一致：请删除 {cache}，或使用 --runtime torch</translation></message>
<message><source>same_pictures</source><translation>两个视角使用了相同的图片：请分别指定</translation></message>
<message><source>sample_wrong</source><translation>{sample} 应为{expected}，实际判定为{verdict}</translation></message>
<message><source>saved_not_active</source><translation>{version} 已保存，尚未启用。</translation></message>
<message><source>scale_needed</source><translation>公差以毫米为单位，请先设置比例</translation></message>
<message><source>scale_needs_length</source><translation>{name} 必须大于 0 才能得出比例</translation></message>
<message><source>score_not_a_number</source><translation>异常分数无效</translation></message>
<message><source>set_not_a_folder</source><translation>{path} 不是数据集：如果是压缩包请先解压，再给出文件夹</translation></message>
<message><source>set_without_pictures</source><translation>{folder} 中没有图片：请连同标注一起导出，或复制进去</translation></message>
<message><source>setting_camera</source><translation>正在按新配方设置相机</translation></message>
<message><source>settings_changed</source><translation>检测站的设置已更改</translation></message>
<message><source>settings_too_large</source><translation>{path} 超过了设置文件的上限 1 MB</translation></message>
<message><source>several_pages</source><translation>{path} 含有多页：请将每页另存为一个文件</translation></message>
<message><source>several_parts</source><translation>视野中有 {count} 个工件</translation></message>
<message><source>several_parts_taught</source><translation>{files} 中有多个工件：请一次只放一个，或框出查找区域</translation></message>
<message><source>shift_begun</source><translation>新班次已开始</translation></message>
<message><source>sizes_differ</source><translation>{total} 张图片中有 {count} 张约为 {width}×{height}，但 {files} 不是：请移除它们，或把全部图片裁到相差 {share} 以内</translation></message>
<message><source>smallest_caught</source><translation>在未参与学习的良品上叠加灰度差为 {contrast} 的斑点时，能发现直径 {size} 及以上的斑点。</translation></message>
<message><source>split_empty</source><translation>{path} 是空的：请在其中列出用于训练的图片</translation></message>
<message><source>split_invalid</source><translation>{path} 中的 `{key}` 必须是文件夹、图片列表，或其中的若干个</translation></message>
<message><source>start_first</source><translation>检测站没有在分选：请先开始</translation></message>
<message><source>station_died</source><translation>检测站意外停止，目前没有分选。请按“开始”。</translation></message>
<message><source>station_ended</source><translation>后台检测站已结束。</translation></message>
<message><source>station_running</source><translation>{home} 中已有检测站在运行：请将其停止或关闭其窗口</translation></message>
<message><source>still_fails</source><translation>{name} 仍未通过（{reason}）。样例不会改变手动输入的规则，也不会改变缺陷检测器。</translation></message>
<message><source>still_judging</source><translation>检测站过于繁忙</translation></message>
<message><source>still_passes</source><translation>{name} 仍然通过：请在工件上、各区域之外标出其缺陷。</translation></message>
<message><source>still_starting</source><translation>检测站仍在启动：请稍后再试</translation></message>
<message><source>still_taking</source><translation>上一张图像尚未拍完</translation></message>
<message><source>stopped_before_picture</source><translation>检测站在拍照之前已停止</translation></message>
<message><source>take_care</source><translation>请注意：{objections}。</translation></message>
<message><source>target_fits_badly</source><translation>标定板的拟合误差达 {error:.1f} 像素：请将其放平并对好焦</translation></message>
<message><source>target_not_found</source><translation>{files} 中没有找到 {columns}×{rows} 点的标定板：请完整地拍到它</translation></message>
<message><source>target_too_small</source><translation>标定板在图像中占比太小：请打印更大的标定板，或增加其他图片</translation></message>
<message><source>target_unusable</source><translation>{target} 无法使用（{cause}）</translation></message>
<message><source>they_read</source><translation>它们读作 {texts}</translation></message>
<message><source>tip_not_found</source><translation>未找到引线的末端</translation></message>
<message><source>too_busy</source><translation>检测站来不及判定此工件：请降低线速</translation></message>
<message><source>too_fast_to_follow</source><translation>此工件太快，无法跟踪：请降低线速或提高帧率</translation></message>
<message><source>too_few_pictures</source><translation>只有 {count} 张可用且互不相同的图片（{files}）：至少需要 {least} 张，100 张以上限值才可靠</translation></message>
<message><source>too_many_boxes</source><translation>{origin} 的框超过 {most} 个：请把图片切小</translation></message>
<message><source>too_many_examples</source><translation>每个视角最多保存 {most} 个样例：请把良品样例加入良品图片后重新示教，并用不良品样例训练缺陷检测器</translation></message>
<message><source>too_many_parts</source><translation>视野中的工件超过 {count} 个</translation></message>
<message><source>too_many_pixels</source><translation>{path} 超过 {most} 百万像素：请裁剪或缩小</translation></message>
<message><source>took_over</source><translation>已从 {old} 切换到 {new}</translation></message>
<message><source>triggers_overrun</source><translation>PLC 的触发计数超前了 {count} 以上</translation></message>
<message><source>unknown_anomaly</source><translation>未知异常：分数 {score}，{verdict}限值 {limit}</translation></message>
<message><source>unknown_bit</source><translation>设置了没有定义的位</translation></message>
<message><source>unknown_recipe_number</source><translation>modbus.recipes 中没有编号 {number}</translation></message>
<message><source>unknown_view_bit</source><translation>触发了配方中没有的视角</translation></message>
<message><source>unlistable</source><translation>无法列出 {path}：{cause}</translation></message>
<message><source>unread_acknowledged</source><translation>确认了尚未读取的结果</translation></message>
<message><source>unreadable</source><translation>无法读取 {path}：{cause}</translation></message>
<message><source>usb_not_opened</source><translation>无法打开 USB 相机 {index}：请检查线缆，并确认没有其他程序在使用它</translation></message>
<message><source>usb_settings</source><translation>USB 相机只接受 gain、frame_rate、delivery_ms、features，以及从 0, 0 开始的 roi</translation></message>
<message><source>user_removed</source><translation>已删除用户 {name}</translation></message>
<message><source>user_set</source><translation>已为 {name} 设置 PIN，角色为{role}</translation></message>
<message><source>using_some</source><translation>从 {count} 张图片中均匀选用 {most} 张。</translation></message>
<message><source>validated</source><translation>在 {count} 张留出的图片上：mAP50 {map}，召回率 {recall}；{defective} 件不良品中有 {passed} 件通过。</translation></message>
<message><source>var_mndr_taught</source><translation>Var-MNDR 用 {steps} 步学习了 {parts} 件工件。</translation></message>
<message><source>verdict_changed</source><translation>{name}：原为{was}，现为{now}。</translation></message>
<message><source>version_activated</source><translation>已启用 {version}</translation></message>
<message><source>version_made</source><translation>已{how} {version}</translation></message>
<message><source>video_damaged</source><translation>{path} 已损坏或不是视频</translation></message>
<message><source>view_folder_missing</source><translation>配方有视角 {views}：请给出 --view {view}=文件夹</translation></message>
<message><source>view_missing</source><translation>此视角没有收到图像</translation></message>
<message><source>view_not_triggered</source><translation>此视角未被及时触发</translation></message>
<message><source>view_too_bright</source><translation>视野过亮，无法查找工件：请检查光源</translation></message>
<message><source>view_too_dark</source><translation>视野过暗，无法查找工件：请检查光源</translation></message>
<message><source>view_without_camera</source><translation>此配方有视角 {views}，每个都需要相机：请指定 --camera {view}=SPEC</translation></message>
<message><source>weights_of_other</source><translation>{path} 不属于此配方：请启用或导入其他版本</translation></message>
<message><source>whole_frame_chosen</source><translation>因为{cause}，将检查整幅图像。此时不测量尺寸，无料会被判为剔除。如需跟随工件轮廓，请使用对比明显的背景，或提供背景图片或查找区域。</translation></message>
<message><source>with_changes</source><translation>{news}：{changes}</translation></message>
<message><source>work_stopped</source><translation>任务意外停止：请重试</translation></message>
<message><source>write_refused</source><translation>PLC 的写入被拒绝：{cause}</translation></message>
<message><source>wrong_faces</source><translation>良品不会同时呈现这些面：{faces}</translation></message>
<message><source>wrong_pin</source><translation>这不是工程师的 PIN</translation></message>
<message><source>wrong_pin_given</source><translation>输入了错误的 PIN</translation></message>
<message><source>zones_cover_all</source><translation>区域覆盖了整个工件：请留出一部分供检测</translation></message>
<message><source>zones_do_not_fit</source><translation>配方的区域不适用于这些图片，其工件或比例不同：请重新画出区域，或将其删除</translation></message>
</context>
</TS>
